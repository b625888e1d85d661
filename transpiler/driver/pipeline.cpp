#include "transpiler/driver/pipeline.h"

#include "transpiler/derive/check_arguments.h"
#include "transpiler/derive/fuse_sweeps.h"
#include "transpiler/derive/hoist_cached_loads.h"
#include "transpiler/derive/independent_loops.h"
#include "transpiler/derive/linearize.h"
#include "transpiler/derive/plan_caches.h"
#include "transpiler/derive/unused_slopes.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {
namespace {

/// Makes values of variables. It looks at no memory but locals, so it hides no fault in the input.
void tidy(Program& program, const PassRunner& run) {
  for (bool changed = true; changed;) {
    changed = run("promote_locals", program, promote_locals);
    changed |= run("simplify_expressions", program, simplify_expressions);
    changed |= run("simplify_control", program, simplify_control);
    changed |= run("remove_dead_code", program, remove_dead_code);
    changed |= run("split_locals", program, split_locals);
    if (!changed) changed = run("inline_small_calls", program, inline_small_calls);
    if (!changed) changed = run("type_raw_memory", program, type_raw_memory);
  }
}

void optimize(Program& program, const PassRunner& run) {
  // A nest settles one level in each round. The program is valid wherever this stops.
  constexpr int most_rounds = 40;
  bool changed = true;
  for (int round = 0; changed && round < most_rounds; ++round) {
    tidy(program, run);
    changed = run("hoist_invariants", program, hoist_invariants);
    changed |= run("count_loops", program, count_loops);
    changed |= run("share_expressions", program, share_expressions);
    changed |= run("forward_memory", program, forward_memory);
  }
}

/// Calls that carry no derivative stay calls of the user's own functions.
void inline_active_calls(Program& program, const Entry& entry, const PassRunner& run) {
  const auto one_round = [&](Program& p) {
    const Activity activity(p, entry.seeds);
    return inline_calls(p, [&](const Op& call) { return activity.is_active(call); });
  };
  do {
    tidy(program, run);
  } while (run("inline_active_calls", program, one_round));
}

/// Removes what symbolic zeros have made needless, but leaves each loop and branch with its twin.
void prune(Program& program, const PassRunner& run) {
  for (bool changed = true; changed;) {
    changed = run("simplify_expressions", program, simplify_expressions);
    changed |= run("release_unchanged_adjoints", program, release_unchanged_adjoints);
    changed |= run("remove_dead_code", program, remove_dead_code);
  }
}

void reverse(Program& program, const PassRunner& run) {
  BackwardFunctions backward;
  prune(program, run);
  run("simplify_control", program, simplify_control);
  run("share_expressions", program, share_expressions);
  prune(program, run);
  run("guard_unused_slopes", program, guard_unused_slopes);
  run("mark_independent_loops", program, mark_independent_loops);
  run("transpose", program, [&](Program& p) { return transpose(p, backward); });
  // Prune before saving, or an adjoint that nobody reads would still cost a cache.
  prune(program, run);
  run("fuse_sweeps", program, fuse_sweeps);
  run("hoist_cached_loads", program, hoist_cached_loads);
  run("plan_caches", program,
      [&](Program& p) { return plan_caches(p, backward, run.is_enabled("recompute")); });
}

}  // namespace

Program differentiate(const Request& request, const PassRunner& run) {
  Program program;
  const Entry entry = add_entry(program, request);
  const auto with_entry = [&](bool (*pass)(Program&, const Entry&)) {
    return [&entry, pass](Program& p) { return pass(p, entry); };
  };
  run("lower", program, [](Program&) { return true; });
  run("stop_inactive_functions", program, stop_inactive_functions);
  inline_active_calls(program, entry, run);
  run("specialize_calls", program, with_entry(specialize_calls));
  // What is refused should not depend on what the optimiser happens to see through.
  Activity(program, entry.seeds).check();

  optimize(program, run);
  run("purify_conditions", program, purify_conditions);
  if (request.is_reverse()) {
    run("track_winners", program, [&](Program& p) {
      const Activity activity(p, entry.seeds);
      return track_winners(p, [&](const Value* value) { return activity.is_active(value); });
    });
  }
  run("linearize", program, with_entry(linearize));
  if (request.is_reverse()) reverse(program, run);

  run("check_arguments", program, with_entry(check_arguments));
  optimize(program, run);
  if (run("sum_in_registers", program, sum_in_registers)) optimize(program, run);
  run("mark_simd_loops", program, mark_simd_loops);
  return program;
}

}  // namespace adjoin

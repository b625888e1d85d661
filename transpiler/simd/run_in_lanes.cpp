#include "transpiler/simd/run_in_lanes.h"

#include "transpiler/optimize/passes.h"
#include "transpiler/simd/costs.h"
#include "transpiler/simd/widener.h"

namespace adjoin {
namespace {

/// Lanes are harder to read, so they must promise to take at most this much of the time.
constexpr double margin = 0.75;
/// What a compiler's own vector loop costs, with its scalar remainder, against one of packs.
constexpr double left_to_compiler = 1.5;
/// GCC adds up the lanes of each sum one by one.
constexpr double compilers_sum = 20;

/// The operations that are written before a loop while this lives, and that may replace it.
class Draft {
 public:
  explicit Draft(Op& loop) : loop_(loop), last_before_(loop.preceding()) {}

  std::vector<Op*> ops() const {
    std::vector<Op*> all;
    for (Op* op = loop_.preceding(); op != last_before_; op = op->preceding()) all.push_back(op);
    return all;  // Last first.
  }

  void discard() const {
    for (Op* op : ops()) op->erase();
  }

  /// Removes the packs that only lanes of their own turned out to need.
  void prune(llvm::ArrayRef<Value*> results) const {
    for (Op* op : ops()) prune(*op, results);
  }

  bool has(llvm::function_ref<bool(const Op&)> test) const {
    bool found = false;
    for (Op* op : ops()) walk(*op, [&](Op& inner) { found |= test(inner); });
    return found;
  }

 private:
  static void prune(Op& op, llvm::ArrayRef<Value*> results) {
    const Op* hint = pack_hint_of(op);
    const bool is_expression =
        op.is_pure() || op.is_read() || (hint && is_hint(*hint, Hint::Gather));
    if (is_expression && op.result()->users.empty() && !llvm::is_contained(results, op.result()))
      return op.erase();
    for (const auto& region : op.regions) {
      const std::vector<Op*> inside = region->snapshot();
      for (Op* inner : llvm::reverse(inside)) prune(*inner, results);
    }
  }

  Op& loop_;
  const Op* last_before_;
};

/// The widest floating type that `loop` computes with, or null.
const Type* widest_float(const Op& loop) {
  const Type* widest = nullptr;
  walk(loop.body(), [&](Op& op) {
    for (const Value* value : op.operands())
      if (const Type* type = without_lanes(value->type);
          type->is_float() && (!widest || type->size > widest->size))
        widest = type;
  });
  return widest && fits_in_pack(widest) ? widest : nullptr;
}

/// Whether a compiler will test at run time that the arrays are apart. It gives up on many.
bool has_few_accesses(const Op& loop) {
  constexpr int few = 3;
  return llvm::count_if(loop.body().ops, [](const auto& op) { return op->is_access(); }) <= few;
}

class Chooser {
 public:
  Chooser(const Program& program, bool weighs) : plans_(plan_lanes(program)), weighs_(weighs) {}

  bool choose_in(const Region& region) {
    bool changed = false;
    for (Op* op : region.snapshot()) changed |= choose(*op);
    return changed;
  }

 private:
  struct Widened {
    Values results;
    bool is_routine;
  };

  std::optional<Widened> widen(Op& loop, const Draft& draft, const Type* widest) const {
    const auto plan = plans_.find(&loop);
    if (plan == plans_.end() || !widest) return std::nullopt;
    try {
      Widener widener(loop, plan->second, plans_, widest);
      const Values results = widener.run();
      draft.prune(results);
      const auto is_too_wide = [&](const Op& op) {
        return llvm::any_of(op.results, [&](const auto& result) {
          const Type* number = number_in(without_lanes(innermost_element(result->type)));
          return number && number->size > widest->size;
        });
      };
      const auto takes_turns = [](const Op& op) {
        return is_hint(op, Hint::Gather) || is_hint(op, Hint::EachLane);
      };
      if (!draft.has(is_too_wide))
        return Widened{results, widener.is_routine() && !draft.has(takes_turns) && !loop.reversed};
      draft.discard();
      return widen(loop, draft, builtin_type("double"));
    } catch (const Widener::Unsuitable&) {
      draft.discard();
      return std::nullopt;
    }
  }

  static const Type* innermost_element(const Type* type) {
    return type->element ? innermost_element(type->element) : type;
  }

  bool choose(Op& op) {
    if (op.regions.empty()) return false;
    const Draft draft(op);
    const auto widened = op.is(OpKind::For) ? widen(op, draft, widest_float(op)) : std::nullopt;
    bool changed = false;
    for (const auto& region : op.regions) changed |= choose_in(*region);
    if (!widened) return changed;

    double cost = 0;
    for (const Op* part : draft.ops()) cost += costs_.of(*part);
    const bool stays_plain = op.simd || (widened->is_routine && has_few_accesses(op));
    if (stays_plain) {
      const double sums = compilers_sum * static_cast<double>(op.results.size());
      costs_.settle(op, std::min(costs_.of(op), left_to_compiler * cost + sums));
    }
    if (weighs_ && (stays_plain || cost >= (changed ? 1 : margin) * costs_.of(op))) {
      draft.discard();
      return changed;
    }
    for (const auto& [result, value] : llvm::zip(op.results, widened->results))
      result->replace_uses_with(value);
    costs_.forget(op);
    op.erase();
    return true;
  }

  const LanePlans plans_;
  bool weighs_;
  Costs costs_;
};

}  // namespace

bool run_in_lanes(Program& program, bool weighs) {
  if (program.exact) return false;
  Chooser chooser(program, weighs);
  bool changed = false;
  for (const auto& function : program.functions) changed |= chooser.choose_in(function->body);
  if (changed) share_expressions(program);
  return changed;
}

}  // namespace adjoin

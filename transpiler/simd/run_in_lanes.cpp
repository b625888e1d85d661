#include "transpiler/simd/run_in_lanes.h"

#include "transpiler/optimize/passes.h"
#include "transpiler/simd/collect_sums.h"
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

bool only_moves_numbers(const Op& loop) {
  return llvm::all_of(loop.body().ops, [](const auto& op) {
    return op->is_read() || op->is(OpKind::Store) || op->is(OpKind::Yield) ||
           (op->is_pure() && !op->result()->type->is_real());
  });
}

class Chooser {
 public:
  Chooser(const Program& program, bool weighs, std::vector<Remark>& remarks)
      : plans_(plan_lanes(program, obstacles_)), weighs_(weighs), remarks_(remarks) {}

  bool choose_in(const Region& region) {
    bool changed = false;
    for (Op* op : region.snapshot()) changed |= choose(*op);
    return changed;
  }

 private:
  struct Widened {
    const Type* widest;
    Values results;
    bool is_routine;
  };

  std::optional<Widened> widen(Op& loop, const Draft& draft, const Type* widest) {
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
        return Widened{widest, results,
                       widener.is_routine() && !draft.has(takes_turns) && !loop.reversed};
      draft.discard();
      return widen(loop, draft, builtin_type("double"));
    } catch (const Obstacle& obstacle) {
      obstacles_.emplace(&loop, obstacle);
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
    const Type* widest = op.is_loop() ? widest_float(op) : nullptr;
    const auto widened = widen(op, draft, widest);
    // A loop that only copies or clears has the location of the statement that it serves.
    const bool is_sideline = op.is_loop() && only_moves_numbers(op);
    const std::size_t earlier_remarks = remarks_.size();
    bool changed = false;
    for (const auto& region : op.regions) changed |= choose_in(*region);
    const auto remark = [&](bool is_vectorised, const std::string& how) {
      if (is_sideline) return;
      remarks_.push_back(
          {op.location, (is_vectorised ? "vectorised" : "not vectorised") +
                            std::string(op.backward ? " in the backward sweep: " : ": ") + how});
    };
    if (!widened) {
      if (op.simd)
        remark(true, "left to the compiler");
      else if (widest)
        remark(false, obstacles_.at(&op).reason);
      return changed;
    }

    double cost = 0;
    for (const Op* part : draft.ops()) cost += costs_.of(*part);
    const bool stays_plain = op.simd || (widened->is_routine && has_few_accesses(op));
    if (stays_plain) {
      const double sums = compilers_sum * static_cast<double>(op.results.size());
      costs_.settle(op, std::min(costs_.of(op), left_to_compiler * cost + sums));
    }
    if (weighs_ && (stays_plain || cost >= (changed ? 1 : margin) * costs_.of(op))) {
      remark(stays_plain, stays_plain ? "left to the compiler"
                          : changed   ? "lanes serve a loop inside it better"
                                      : "lanes would gain too little");
      draft.discard();
      return changed;
    }
    remarks_.resize(earlier_remarks);
    remark(true, plans_.at(&op).doubts.empty()
                     ? "its iterations run in SIMD lanes"
                     : "its iterations run in SIMD lanes, unless its arrays turn out to overlap");
    for (const auto& [result, value] : llvm::zip(op.results, widened->results))
      result->replace_uses_with(value);
    for (Op* part : draft.ops())
      if (pack_hint_of(*part)) collect_sums(*part, widened->widest);
    costs_.forget(op);
    op.erase();
    return true;
  }

  std::map<const Op*, Obstacle> obstacles_;
  const LanePlans plans_;
  bool weighs_;
  std::vector<Remark>& remarks_;
  Costs costs_;
};

}  // namespace

bool run_in_lanes(Program& program, bool weighs, std::vector<Remark>& remarks) {
  if (program.exact) return false;
  Chooser chooser(program, weighs, remarks);
  bool changed = false;
  for (const auto& function : program.functions) changed |= chooser.choose_in(function->body);
  if (changed) share_expressions(program);
  return changed;
}

}  // namespace adjoin

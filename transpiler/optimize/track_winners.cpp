#include <llvm/ADT/SetVector.h>

#include "transpiler/analysis/effects.h"
#include "transpiler/ir/clone.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {
namespace {

/// Collects, in order, what computes `value` from the loop's counter and memory that it leaves
/// alone.
bool collect_formula(const Value* value, const Op& loop, const EffectAnalysis& effects,
                     const PlaceSet& written, llvm::SetVector<const Op*>& ops) {
  if (!defined_inside(value, &loop) || value == loop.body().argument(0) || ops.contains(value->op))
    return true;
  const Op* op = value->op;
  if (!op || (!op->is_pure() && !op->is_read()) || effects.of_itself(*op).reads.intersects(written))
    return false;
  for (const Value* operand : op->operands())
    if (!collect_formula(operand, loop, effects, written, ops)) return false;
  ops.insert(op);
  return true;
}

bool track_winner(Op& loop, std::size_t i, const EffectAnalysis& effects, const PlaceSet& written) {
  const Value* best = loop.carried(i);
  Op* choice = loop.next(i)->defined_by(OpKind::Select);
  const auto only_compared = [](const Value* value, const Op* except) {
    return llvm::all_of(value->users,
                        [&](const Op* user) { return user == except || user->is_comparison(); });
  };
  if (!choice || choice->parent != &loop.body() || !llvm::is_contained(choice->operands(), best) ||
      !only_compared(best, choice) || choice->result()->users.size() != 1)
    return false;
  const bool wins_if_true = choice->operand(2) == best;
  Value* candidate = choice->operand(wins_if_true ? 1 : 2);
  llvm::SetVector<const Op*> formula;
  if (!collect_formula(candidate, loop, effects, written, formula)) return false;

  // The upper bound is no index, so it can stand for "none".
  Value* none = loop.operand(1);
  const std::size_t k = loop.add_carried(none);
  loop.carried(k)->name = loop.result(k)->name =
      (best->name.empty() ? "best" : best->name) + "_index";
  Value* index = loop.body().argument(0);
  loop.body().yield()->set_operand(
      k, Builder(choice).select(choice->operand(0), wins_if_true ? index : loop.carried(k),
                                wins_if_true ? loop.carried(k) : index));

  const Builder after = Builder(choice).at(loop.following());
  const auto look_up = [&](const Builder& builder) {
    Cloner cloner;
    cloner.map(index, loop.result(k));
    for (const Op* op : formula) cloner.clone(*op, builder);
    return cloner[candidate];
  };
  Value* winner =
      after.guarded(after.binary(OpKind::Ne, loop.result(k), none), look_up, loop.initial(i));
  winner->inherit_name(loop.result(i));
  loop.result(i)->replace_uses_with(winner);
  return true;
}

}  // namespace

bool track_winners(Program& program, llvm::function_ref<bool(const Value*)> is_active) {
  const EffectAnalysis effects(program);
  std::vector<std::tuple<Op*, std::size_t, PlaceSet>> candidates;
  walk(program.root().body, [&](Op& op) {
    for (std::size_t i = 0; op.is(OpKind::For) && i < op.results.size(); ++i)
      if (op.result(i)->type->is_float() && is_active(op.result(i)) &&
          op.next(i)->defined_by(OpKind::Select))
        candidates.emplace_back(&op, i, effects.of(op).writes);
  });
  bool changed = false;
  for (const auto& [loop, i, written] : candidates)
    changed |= track_winner(*loop, i, effects, written);
  return changed;
}

}  // namespace adjoin

#include "transpiler/analysis/effects.h"
#include "transpiler/ir/device.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {
namespace {

/// Whether `pointer` can be read even if the loop would never have done so.
bool is_always_valid(const Value* pointer) {
  while (pointer->defined_by(OpKind::Field)) pointer = pointer->op->operand(0);
  if (pointer->op)
    return pointer->op->is(OpKind::Global) ||
           (pointer->op->is(OpKind::Local) && pointer->op->operands().empty());
  const Function* function = pointer->argument_of ? pointer->argument_of->function : nullptr;
  return function && function->parameters[pointer->index].passing != Parameter::Passing::Value;
}

bool can_hoist(const Op& op, const Op& loop, const Effects& in_loop,
               const EffectAnalysis& effects) {
  if (op.results.size() != 1 || !op.regions.empty() || op.result()->type->is_real() ||
      kernel_of(op) != kernel_of(loop) || llvm::any_of(op.operands(), [&](const Value* operand) {
        return defined_inside(operand, &loop);
      }))
    return false;
  const bool is_sure_to_run = loop.is(OpKind::While) && op.parent == loop.regions[0].get() &&
                              !effects.of(*op.parent).throws;
  if (op.is_read()) {
    return !effects.of_itself(op).reads.intersects(in_loop.writes) &&
           !effects.may_await(in_loop, op) && (is_always_valid(op.operand(0)) || is_sure_to_run);
  }
  if (!op.is_pure()) return false;
  if (is_sure_to_run || op.is(OpKind::Global) || op.is(OpKind::GridValue)) return true;
  if (op.is(OpKind::Field) || op.is(OpKind::Decay)) return is_always_valid(op.operand(0));
  const bool may_trap = op.is(OpKind::Opaque) || op.is(OpKind::Shl) || op.is(OpKind::Shr) ||
                        op.operand(0)->type->is_real() ||
                        ((op.is(OpKind::Div) || op.is(OpKind::Rem)) && op.operand(1)->integer <= 0);
  return op.parent_op() == &loop && !may_trap && op.result()->type->is_int();
}

}  // namespace

bool hoist_invariants(Program& program) {
  const EffectAnalysis effects(program);
  bool changed = false;
  rewrite(program, [&](Op& loop) {
    if (!loop.is_loop()) return;
    const Effects in_loop = effects.of(loop);
    for (const auto& region : loop.regions) {
      rewrite(*region, [&](Op& op) {
        if (!can_hoist(op, loop, in_loop, effects)) return;
        op.move_before(&loop);
        changed = true;
      });
    }
  });
  return changed;
}

}  // namespace adjoin

#include <llvm/ADT/MapVector.h>

#include "transpiler/ir/builder.h"
#include "transpiler/ir/hints.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {
namespace {

/// The reciprocal of a number below 5.6e-309 overflows. For a `float` that limit is 2.9e-39, which
/// programs do reach.
bool may_use_reciprocal(const Op& op) {
  return op.is(OpKind::Div) && op.linear && !op.strong && op.result()->type->is_float() &&
         op.result()->type->size >= sizeof(double) && !op.operand(1)->is_constant() &&
         !op.operand(0)->is_constant(1);
}

bool share_in(const Region& region) {
  llvm::MapVector<Value*, llvm::SmallVector<Op*>> quotients;
  for (const auto& op : region.ops)
    if (may_use_reciprocal(*op)) quotients[op->operand(1)].push_back(op.get());
  bool changed = false;
  for (const auto& [divisor, group] : quotients) {
    if (group.size() < 2) continue;
    Value* reciprocal =
        Builder(group.front()).binary(OpKind::Div, constant(divisor->type, 1), divisor);
    reciprocal->name = divisor->name.empty() ? "inverse" : "inverse_" + divisor->name;
    for (Op* op : group) {
      op->kind = OpKind::Mul;
      op->set_operand(1, reciprocal);
    }
    changed = true;
  }
  return changed;
}

}  // namespace

bool share_reciprocals(Program& program) {
  if (program.exact) return false;
  bool changed = false;
  walk(program, [&](Op& op) {
    if (op.is(OpKind::Yield) && loop_around(op)) changed |= share_in(*op.parent);
  });
  return changed;
}

}  // namespace adjoin

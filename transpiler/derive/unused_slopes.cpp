#include "transpiler/derive/unused_slopes.h"

#include <llvm/ADT/DenseSet.h>

#include "transpiler/analysis/effects.h"

namespace adjoin {
namespace {

/// Sums and products of finite numbers are finite; quotients and library functions may not be.
bool may_not_be_finite(const Value* value, int depth = 0) {
  const Op* op = value->op;
  if (!op || !op->is_pure() || !value->type->is_real() || depth > 6) return false;
  if (op->is(OpKind::Opaque) && llvm::is_contained({"sin", "cos", "tanh"}, op->external->name))
    return may_not_be_finite(op->operand(0), depth + 1);
  if (op->is(OpKind::Opaque) ? !is_cheap_math(*op)
                             : op->is(OpKind::Div) && !op->operand(1)->is_constant())
    return true;
  return llvm::any_of(op->operands(),
                      [&](const Value* part) { return may_not_be_finite(part, depth + 1); });
}

bool is_in_a_branch(const Op* user, const Value* value) {
  for (; user->parent != value->region(); user = user->parent_op())
    if (user->parent_op()->is(OpKind::If)) return true;
  return false;
}

}  // namespace

void make_zeros_strong(Program& program) {
  walk(program, [](Op& op) {
    op.strong |=
        op.linear && (op.is(OpKind::Mul) || op.is(OpKind::Div)) && !op.operand(1)->is_constant();
  });
}

bool guard_unused_slopes(Program& program) {
  std::vector<Op*> ops;
  walk(program, [&](Op& op) {
    if (op.linear && op.is_pure()) ops.push_back(&op);
  });
  llvm::DenseSet<const Op*> optional;
  bool changed = false;
  for (Op* op : llvm::reverse(ops)) {
    const auto may_skip = [&](const Op* user) {
      return user->is(OpKind::Select) || user->strong || optional.contains(user) ||
             is_in_a_branch(user, op->result());
    };
    if (!llvm::all_of(op->result()->users, may_skip)) continue;
    optional.insert(op);
    const bool is_risky = op->is(OpKind::Div)
                              ? !op->operand(1)->is_constant()
                              : op->is(OpKind::Mul) && may_not_be_finite(op->operand(1));
    op->strong |= is_risky;
    changed |= is_risky;
  }
  return changed;
}

}  // namespace adjoin

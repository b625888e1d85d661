#include "transpiler/ir/builder.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {
namespace {

/// Lanes, times or divided by one number.
struct Scaled {
  Value* lanes;
  Value* factor;
  bool divides;
};

Value* shared_number(Value* value) {
  while (const Op* broadcast = value->defined_by(OpKind::Broadcast)) value = broadcast->operand(0);
  return value->type->is_float() ? value : nullptr;
}

std::optional<Scaled> as_scaled(const Op* op) {
  if (!op || !op->linear || op->strong || !(op->is(OpKind::Mul) || op->is(OpKind::Div)) ||
      !op->result()->type->is_lanes())
    return std::nullopt;
  Value* factor = shared_number(op->operand(1));
  if (!factor) return std::nullopt;
  return Scaled{op->operand(0), factor, op->is(OpKind::Div)};
}

/// Work is saved only if the product goes away, and does not move into a loop.
std::optional<Scaled> absorbed_by(const Op& user, std::size_t i) {
  const Value* value = user.operand(i);
  if (value->users.size() != 1 || value->region() != user.parent) return std::nullopt;
  return as_scaled(value->op);
}

Value* broadcast(const Builder& builder, Value* number, const Type* type) {
  if (!type->is_lanes()) return number;
  return builder.change_lanes(OpKind::Broadcast, broadcast(builder, number, type->lane), type, 0,
                              false);
}

std::optional<Scaled> merged(const Op& op, const Builder& b) {
  if (const auto outer = as_scaled(&op)) {
    const auto inner = absorbed_by(op, 0);
    const OpKind kind = outer->divides ? OpKind::Div : OpKind::Mul;
    if (inner && !inner->divides)
      return Scaled{inner->lanes, b.binary(kind, inner->factor, outer->factor), false};
    if (!outer->divides) return std::nullopt;
    return Scaled{outer->lanes, b.binary(kind, constant(outer->factor->type, 1), outer->factor),
                  false};
  }
  if (!op.linear || !(op.is(OpKind::Add) || op.is(OpKind::Sub))) return std::nullopt;
  const auto left = absorbed_by(op, 0);
  const auto right = absorbed_by(op, 1);
  if (!left || !right || left->lanes != right->lanes || left->divides || right->divides)
    return std::nullopt;
  return Scaled{left->lanes, b.binary(op.kind, left->factor, right->factor), false};
}

}  // namespace

bool merge_scales(Program& program) {
  if (program.exact) return false;
  bool changed = false;
  rewrite(program, [&](Op& op) {
    const Builder builder(&op);
    const std::optional<Scaled> scaled = merged(op, builder);
    if (!scaled) return;
    Value* factor = broadcast(builder, scaled->factor, op.result()->type);
    op.replace_with(builder.scale(OpKind::Mul, scaled->lanes, factor, false));
    changed = true;
  });
  return changed;
}

}  // namespace adjoin

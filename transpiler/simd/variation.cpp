#include "transpiler/simd/variation.h"

#include "transpiler/ir/packs.h"

namespace adjoin {

Variation::Variation(const Op& loop, llvm::ArrayRef<Value*> buffers) : loop_(loop) {
  private_.insert_range(buffers);
  for (const auto& argument : loop.body().arguments) mark(argument.get());
  while (std::exchange(changed_, false)) walk(loop.body(), [&](Op& op) { visit(op); });
}

bool Variation::is_inside(Value* pointer) const {
  return base_of(pointer)->defined_by(OpKind::Local) && defined_inside(base_of(pointer), &loop_);
}

bool Variation::is_private(Value* pointer) const { return private_.contains(base_of(pointer)); }

void Variation::visit(const Op& op) {
  const auto any_varies = [&](llvm::ArrayRef<Value*> values) {
    return llvm::any_of(values, [&](const Value* value) { return varies(value); });
  };
  if (op.is_access() && !op.is(OpKind::Load) && is_inside(op.operand(0))) {
    const Value* local = base_of(op.operand(0));
    bool differs = any_varies(op.operands());
    for (const Op* outer = &op; outer->parent != local->region(); outer = outer->parent_op())
      differs |= outer->parent_op()->is(OpKind::If) && varies(outer->parent_op()->operand(0));
    if (differs) changed_ |= private_.insert(local).second;
  }
  for (const auto& result : op.results) {
    const std::size_t i = result->index;
    if (op.is_loop()) {
      if (!any_varies({op.initial(i), op.next(i)})) continue;
      for (const auto& region : op.regions)
        mark(region->argument(i + (op.is(OpKind::For) ? 1 : 0)));
      mark(result.get());
    } else if (any_varies(op.operands()) || (op.is(OpKind::Load) && is_private(op.operand(0))) ||
               llvm::any_of(op.regions, [&](const auto& region) {
                 return varies(region->yield()->operand(i));
               })) {
      mark(result.get());
    }
  }
}

std::optional<std::int64_t> Variation::step_of(const Value* value, bool may_wrap) const {
  return step_of(value, may_wrap, 0);
}

std::optional<std::int64_t> Variation::step_of(const Value* value, bool may_wrap, int depth) const {
  constexpr int deepest = 12;
  constexpr std::int64_t largest = 1 << 20;
  if (!varies(value)) return 0;
  const Type* type = value->type;
  const bool wraps = type->is_int() && !type->is_signed && type->size < sizeof(void*);
  if (depth > deepest || (wraps && !may_wrap) || type->is_float() || type->size < sizeof(int))
    return std::nullopt;
  if (value == loop_.body().argument(0)) return 1;
  const Op* op = value->op;
  if (!op || !op->is_pure() || op->operands().empty() || op->operands().size() > 2)
    return std::nullopt;
  const auto a = step_of(op->operand(0), may_wrap, depth + 1);
  const auto b = op->operands().size() == 1 ? 0 : step_of(op->operand(1), may_wrap, depth + 1);
  if (!a || !b || std::abs(*a) > largest || std::abs(*b) > largest) return std::nullopt;
  const auto times = [&](std::int64_t step, const Value* factor) {
    const bool is_small =
        factor->is_constant() && factor->integer < largest && factor->integer > -largest;
    return is_small ? std::optional(step * factor->integer) : std::nullopt;
  };
  switch (op->kind) {
    case OpKind::Add:
    case OpKind::Offset:
      return *a + *b;
    case OpKind::Sub:
      return *a - *b;
    case OpKind::Neg:
      return -*a;
    case OpKind::Mul:
      return varies(op->operand(0)) ? times(*a, op->operand(1)) : times(*b, op->operand(0));
    case OpKind::Cast:
      return type->is_int() && op->operand(0)->type->is_int() ? a : std::nullopt;
    default:
      return std::nullopt;
  }
}

}  // namespace adjoin

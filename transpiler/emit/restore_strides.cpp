#include "transpiler/emit/restore_strides.h"

#include "transpiler/ir/device.h"

namespace adjoin {
namespace {

/// The product of `counter` and a value from outside `loop`, which is all that uses the counter.
Op* only_multiple(const Value* counter, const Op& loop) {
  if (counter->users.size() != 1) return nullptr;
  Op* user = counter->users[0];
  if (user->is(OpKind::Cast)) return only_multiple(user->result(), loop);
  return user->is(OpKind::Mul) && !defined_inside(user->operand(1), &loop) ? user : nullptr;
}

const Value* without_cast(const Value* value) {
  return value->defined_by(OpKind::Cast) ? without_cast(value->op->operand(0)) : value;
}

bool is_same_number(const Value* a, const Value* b) {
  return without_cast(a) == without_cast(b) ||
         (a->is_constant() && b->is_constant() && a->integer == b->integer);
}

void restore_stride(Op& loop, const Op& steps) {
  Value* counter = loop.body().argument(0);
  Op* product = only_multiple(counter, loop);
  if (!product || !is_same_number(product->operand(1), steps.operand(2))) return;
  Value* index = product->result();
  if (!steps.operand(0)->is_zero()) {
    const Op* sum = index->users.size() == 1 ? index->users[0] : nullptr;
    if (!sum || !sum->is(OpKind::Add) || !is_same_number(sum->operand(0), steps.operand(0))) return;
    index = sum->result();
  }
  if (Value* start = steps.operand(0); start->op && start->name == index->name) {
    start->name = "first_" + start->name;
    start->declared = false;
  }
  const Builder before(&loop);
  for (std::size_t i = 0; i < 2; ++i)
    loop.set_operand(i, before.cast(steps.operand(i), index->type));
  // Nothing is left to use what the old counter gave.
  counter->replace_uses_with(zero(counter->type));
  counter->type = index->type;
  counter->name = index->name;
  counter->declared = index->declared;
  index->replace_uses_with(counter);
  loop.strided = true;
  loop.index = product->operand(1)->integer;
  if (product->operand(1)->is_constant()) return;
  const std::size_t step = loop.add_carried(product->operand(1));
  loop.carried(step)->name = loop.result(step)->name =
      product->operand(1)->name.empty() ? "stride" : product->operand(1)->name;
}

}  // namespace

void restore_strides(const Function& function) {
  walk(function.body, [](Op& op) {
    const Op* steps = op.is(OpKind::For) && !op.reversed && op.operand(0)->is_zero()
                          ? runtime_call_of(op.operand(1), "steps")
                          : nullptr;
    if (steps) restore_stride(op, *steps);
  });
}

}  // namespace adjoin

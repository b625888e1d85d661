#include "transpiler/analysis/affine.h"
#include "transpiler/ir/builder.h"
#include "transpiler/ir/device.h"
#include "transpiler/ir/fold.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {
namespace {

/// `a - b` in elements, if both are offsets from one pointer.
Value* distance(const Builder& builder, Value* a, Value* b) {
  const auto root = [](Value* pointer) {
    while (pointer->defined_by(OpKind::Offset)) pointer = pointer->op->operand(0);
    return pointer;
  };
  const auto steps = [&](Value* pointer) {
    Value* sum = zero(long_type());
    for (; pointer->defined_by(OpKind::Offset); pointer = pointer->op->operand(0))
      sum = builder.add(builder.cast(pointer->op->operand(1), long_type()), sum);
    return sum;
  };
  if (root(a) != root(b)) return nullptr;
  Value* first = steps(a);
  return builder.sub(first, steps(b));
}

Value* simplify_cast(const Op& op, const Builder& builder) {
  // From a base class back to the object that it was taken from.
  for (const Op* field = op.operand(0)->defined_by(OpKind::Field); field;
       field = field->operand(0)->defined_by(OpKind::Field)) {
    if (field->operand(0)->pointee()->fields[field->index].access != Field::Access::Base) break;
    if (same_shape(field->operand(0)->type, op.result()->type)) return field->operand(0);
  }
  const Op* inner = op.operand(0)->defined_by(OpKind::Cast);
  if (!inner) return nullptr;
  const Type* first = inner->operand(0)->type;
  const Type* middle = op.operand(0)->type;
  const Type* last = op.result()->type;
  const bool keeps_value = middle->size > first->size && (middle->is_signed || !first->is_signed);
  const bool integers = first->is_int() && middle->is_int() && last->is_int() &&
                        (keeps_value || last->size <= middle->size);
  // A cast between classes may move the address, so it cannot be skipped.
  const bool pointers = first->is_pointer() && middle->is_pointer() && last->is_pointer() &&
                        !middle->element->is_record() && !middle->element->is_opaque();
  return integers || pointers ? builder.cast(inner->operand(0), last) : nullptr;
}

Value* simplify_select(const Op& op, const Builder& builder) {
  Value* condition = op.operand(0);
  Value* a = op.operand(1);
  Value* b = op.operand(2);
  if (!a->type->is_bool()) return nullptr;
  if (b->is_constant()) {
    return b->is_zero() ? builder.binary(OpKind::And, condition, a)
                        : builder.binary(OpKind::Or, builder.negate(condition), a);
  }
  if (!a->is_constant()) return nullptr;
  return a->is_zero() ? builder.binary(OpKind::And, builder.negate(condition), b)
                      : builder.binary(OpKind::Or, condition, b);
}

Value* simplify_linear(const Op& op, const Builder& builder) {
  const Type* type = op.result()->type;
  const auto negated = [&](std::size_t i) {
    return op.operand(i)->defined_by(OpKind::Neg) ? op.operand(i)->op->operand(0) : nullptr;
  };
  if (op.is(OpKind::Sub) && op.operand(0)->is_zero())
    return builder.linear(OpKind::Neg, {op.operand(1)}, type);
  if (op.is(OpKind::Sub) && negated(1))
    return builder.linear(OpKind::Add, {op.operand(0), negated(1)}, type);
  if (op.is(OpKind::Add) && negated(1))
    return builder.linear(OpKind::Sub, {op.operand(0), negated(1)}, type);
  if (op.is(OpKind::Mul) && op.operand(1)->is_constant(-1))
    return builder.linear(OpKind::Neg, {op.operand(0)}, type);
  return nullptr;
}

/// (a + 1) - 2, as loops that count down leave it.
Value* merge_constants(const Op& op, const Builder& builder) {
  const Op* inner = op.operand(0)->op;
  if (!inner || !op.operand(1)->is_constant() || op.operand(0)->declared) return nullptr;
  const bool both_offsets = op.is(OpKind::Offset) && inner->is(OpKind::Offset);
  const bool both_sums =
      op.result()->type->is_int() && (inner->is(OpKind::Add) || inner->is(OpKind::Sub));
  if ((!both_offsets && !both_sums) || !inner->operand(1)->is_constant()) return nullptr;
  const auto step = [](const Op& each) {
    return each.is(OpKind::Sub) ? -each.operand(1)->integer : each.operand(1)->integer;
  };
  if (std::abs(op.operand(1)->integer / 2) > 1 << 20 ||
      std::abs(inner->operand(1)->integer / 2) > 1 << 20)
    return nullptr;
  const std::int64_t total = step(op) + step(*inner);
  if (both_offsets) return builder.offset(inner->operand(0), constant(int_type(), total));
  return builder.binary(total < 0 ? OpKind::Sub : OpKind::Add, inner->operand(0),
                        constant(op.result()->type, std::abs(total)));
}

Value* simplify_power(const Op& op, const Builder& builder) {
  if (op.external->name != "pow" || !op.external->rule || !op.is_pure()) return nullptr;
  Value* base = op.operand(0);
  if (op.operand(1)->is_constant(0)) return constant(base->type, 1);
  if (op.operand(1)->is_constant(1)) return base;
  return op.operand(1)->is_constant(2) ? builder.mul(base, base) : nullptr;
}

/// What a launch with constant extents says of a GridValue.
Value* simplify_grid_value(const Op& op) {
  const Op* launch = launch_of(*op.parent);
  if (!launch || op.index >= ThreadNumber) return nullptr;
  Value* extent = extent_of(*launch, static_cast<int>(op.index % axis_count));
  if (op.index >= BlockExtent) return extent->is_constant() ? extent : nullptr;
  return extent->is_constant(1) ? zero(extent->type) : nullptr;
}

Value* simplify(const Op& op, const Builder& builder, bool exact) {
  // A Transfer has yet to learn its type from what is cast for it.
  if (op.is(OpKind::Cast) && op.result()->type->is_pointer() && op.result()->pointee()->is_void() &&
      !op.operand(0)->is_constant() &&
      llvm::any_of(op.result()->users, [](const Op* user) { return user->is(OpKind::Transfer); }))
    return nullptr;
  if (Value* folded = fold(op.kind, op.operands(), op.result()->type, op.linear)) return folded;
  if (op.linear) return simplify_linear(op, builder);
  const Op* first = op.operands().empty() ? nullptr : op.operand(0)->op;
  switch (op.kind) {
    case OpKind::Cast:
      return simplify_cast(op, builder);
    case OpKind::Select:
      return simplify_select(op, builder);
    case OpKind::GridValue:
      return simplify_grid_value(op);
    case OpKind::Opaque:
      return exact ? nullptr : simplify_power(op, builder);
    case OpKind::Distance:
      return distance(builder, op.operand(0), op.operand(1));
    case OpKind::Add:
    case OpKind::Sub:
    case OpKind::Offset:
      return merge_constants(op, builder);
    case OpKind::Not:
      if (!first || !first->is_comparison() || first->operand(0)->type->is_float()) return nullptr;
      return builder.binary(opposite(first->kind), first->operand(0), first->operand(1));
    default:
      break;
  }
  if (!op.is_comparison()) return nullptr;
  if (op.operand(0)->type->is_pointer()) {
    Value* gap = distance(builder, op.operand(0), op.operand(1));
    return gap ? builder.binary(op.kind, gap, zero(long_type())) : nullptr;
  }
  const bool tests_bool = op.is(OpKind::Ne) && op.operand(1)->is_zero() && first &&
                          first->is(OpKind::Cast) && first->operand(0)->type->is_bool();
  return tests_bool ? first->operand(0) : nullptr;
}

/// `std::max` returns a reference, which would keep its arguments in memory.
bool access_each_choice(Op& access) {
  const Op* choice = access.operand(0)->defined_by(OpKind::Select);
  if (!choice || access.linear || !access.operand(0)->pointee()->is_scalar() ||
      llvm::none_of(
          choice->operands().drop_front(),
          [](Value* p) { return p->defined_by(OpKind::Local) || p->defined_by(OpKind::Select); }) ||
      llvm::any_of(choice->result()->users,
                   [](const Op* user) { return !user->is_access() && !user->is(OpKind::Select); }))
    return false;
  const Builder builder(&access);
  Op* branch = builder.make_if(choice->operand(0));
  for (std::size_t i = 0; i < 2; ++i) {
    // An optional argument that is null is never reached.
    if (choice->operand(i + 1)->is_constant()) {
      if (access.is(OpKind::Load))
        branch->regions[i]->yield()->add_operand(zero(access.result()->type));
      continue;
    }
    Op* copy = builder.at(*branch->regions[i]).make_like(access, access.operands());
    copy->set_operand(0, choice->operand(i + 1));
    if (!access.is(OpKind::Load)) continue;
    copy->result()->name.clear();
    copy->result()->declared = false;
    branch->regions[i]->yield()->add_operand(copy->result());
  }
  if (access.is(OpKind::Load))
    access.replace_with(branch->add_result(access.result()->type));
  else
    access.erase();
  return true;
}

/// An `atomicAdd` of floating numbers whose old value, which depends on timing, nobody wants.
bool is_plain_atomic_add(const Op& op) {
  return op.is(OpKind::Opaque) && op.text.starts_with("atomicAdd") && op.result()->users.empty();
}

void make_accumulate(Op& call) {
  Op* add = Builder(&call).make(OpKind::Accumulate, call.operands());
  add->atomic = true;
  add->text = call.text;
  if (call.external->inactive)
    add->set_operand(
        1, Builder(add).pure(OpKind::StopGradient, {add->operand(1)}, add->operand(1)->type));
  call.erase();
}

/// The class of the whole object that `pointer` is a base of, if it is plain to see.
const Type* dynamic_type(const Value* pointer) {
  while (is_field(pointer, Field::Access::Base)) pointer = pointer->op->operand(0);
  const bool is_whole = pointer->op && (pointer->op->is_allocation() || field_at(pointer));
  return is_whole ? pointer->pointee() : nullptr;
}

bool answer_class_test(Op& test) {
  const Type* known = dynamic_type(test.operand(0));
  if (known) test.replace_with(boolean(known == test.external->tested_class));
  return known != nullptr;
}

}  // namespace

bool simplify_expressions(Program& program) {
  bool changed = false;
  rewrite(program, [&](Op& op) {
    if (op.is(OpKind::Accumulate) && op.linear && op.operand(1)->is_zero()) {
      op.erase();
      changed = true;
    } else if (is_plain_atomic_add(op)) {
      make_accumulate(op);
      changed = true;
    } else if (op.is(OpKind::Opaque) && op.external->tested_class) {
      changed |= answer_class_test(op);
    } else if (op.is_access()) {
      changed |= access_each_choice(op);
    } else if (Value* simpler =
                   op.is_pure() ? simplify(op, Builder(&op), program.exact) : nullptr) {
      // A value that already existed keeps the name that it has.
      if (simpler->op && simpler->op->following() == &op && simpler->users.empty())
        simpler->inherit_name(op.result());
      op.result()->replace_uses_with(simpler);
      op.erase();
      changed = true;
    }
  });
  return changed;
}

}  // namespace adjoin

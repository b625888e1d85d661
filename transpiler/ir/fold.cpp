#include "transpiler/ir/fold.h"

#include <cmath>

namespace adjoin {
namespace {

template <class T>
Value* compare(OpKind kind, T a, T b) {
  switch (kind) {
    case OpKind::Eq:
      return boolean(a == b);
    case OpKind::Ne:
      return boolean(a != b);
    case OpKind::Lt:
      return boolean(a < b);
    case OpKind::Le:
      return boolean(a <= b);
    case OpKind::Gt:
      return boolean(a > b);
    case OpKind::Ge:
      return boolean(a >= b);
    default:
      return nullptr;
  }
}

template <class T>
Value* fold_reals(OpKind kind, T a, T b, const Type* type) {
  switch (kind) {
    case OpKind::Add:
      return real_constant(type, a + b);
    case OpKind::Sub:
      return real_constant(type, a - b);
    case OpKind::Mul:
      return real_constant(type, a * b);
    case OpKind::Div:
      return b == 0 ? nullptr : real_constant(type, a / b);
    default:
      return compare(kind, a, b);
  }
}

/// `T` gives the signedness. Sums and products are taken unsigned, where they wrap.
template <class T>
Value* fold_integers(OpKind kind, T a, T b, const Type* type) {
  const auto make = [&](auto number) { return constant(type, static_cast<std::int64_t>(number)); };
  const auto left = static_cast<std::uint64_t>(a);
  const auto right = static_cast<std::uint64_t>(b);
  const bool divides = b != 0 && right != ~std::uint64_t{0};
  switch (kind) {
    case OpKind::Add:
      return make(left + right);
    case OpKind::Sub:
      return make(left - right);
    case OpKind::Mul:
      return make(left * right);
    case OpKind::Div:
      return divides ? make(a / b) : nullptr;
    case OpKind::Rem:
      return divides ? make(a % b) : nullptr;
    case OpKind::And:
      return make(left & right);
    case OpKind::Or:
      return make(left | right);
    case OpKind::Xor:
      return make(left ^ right);
    case OpKind::Shl:
      return right < 64 ? make(left << right) : nullptr;
    case OpKind::Shr:
      return right < 64 ? make(a >> right) : nullptr;
    default:
      return compare(kind, a, b);
  }
}

Value* fold_constants(OpKind kind, const Value* a, const Value* b, const Type* type) {
  if (!a->type->is_float()) {
    return a->type->is_signed ? fold_integers<std::int64_t>(kind, a->integer, b->integer, type)
                              : fold_integers<std::uint64_t>(kind, a->integer, b->integer, type);
  }
  const auto in = [&]<class T>(T) {
    return fold_reals(kind, static_cast<T>(a->real), static_cast<T>(b->real), type);
  };
  if (a->type->size == sizeof(float)) return in(0.0F);
  return a->type->size == sizeof(double) ? in(0.0) : in(0.0L);
}

Value* fold_cast(Value* value, const Type* type) {
  const Type* from = value->type;
  if (same_shape(from, type)) return value;
  if (const Op* inner = value->defined_by(OpKind::Cast)) {
    Value* original = inner->operand(0);
    const bool lossless = (from->kind == type->kind && from->size >= type->size) ||
                          (type->is_bool() && from->is_int());
    if (lossless && same_shape(original->type, type)) return original;
  }
  if (!value->is_constant()) return nullptr;
  if (type->is_lanes()) return zero(type);
  if (type->is_pointer()) return value->is_zero() ? zero(type) : nullptr;
  if (type->is_bool()) return boolean(!value->is_zero());
  if (!from->is_float()) {
    if (!type->is_float() || from->is_signed) return constant(type, value->integer);
    return real_constant(type, static_cast<std::uint64_t>(value->integer));
  }
  if (type->is_float()) return real_constant(type, value->real);
  const bool fits = std::fabs(value->real) < 0x1p62L;
  return fits ? constant(type, static_cast<std::int64_t>(value->real)) : nullptr;
}

Value* fold_unary(OpKind kind, Value* a, const Type* type, bool linear) {
  switch (kind) {
    case OpKind::Cast:
      return fold_cast(a, type);
    case OpKind::Broadcast:
    case OpKind::SumLanes:
      return a->is_zero() ? zero(type) : nullptr;
    case OpKind::Neg:
      if ((linear || type->is_lanes()) && a->is_zero()) return a;
      if (a->is_constant() && type->is_float()) return real_constant(type, -a->real);
      if (a->is_constant()) return fold_constants(OpKind::Sub, zero(type), a, type);
      return a->defined_by(kind) ? a->op->operand(0) : nullptr;
    case OpKind::Not:
      if (a->is_constant()) return constant(type, type->is_bool() ? a->integer ^ 1 : ~a->integer);
      return a->defined_by(kind) ? a->op->operand(0) : nullptr;
    case OpKind::StopGradient:
    case OpKind::Recall:
      return a->is_constant() ? a : nullptr;
    default:
      return nullptr;
  }
}

/// (a + b) - b, (a + b) - a and (a - b) + b, in integers.
Value* cancel(OpKind kind, const Value* a, const Value* b) {
  const Op* inner = a->defined_by(kind == OpKind::Add ? OpKind::Sub : OpKind::Add);
  if (!inner) return nullptr;
  if (inner->operand(1) == b) return inner->operand(0);
  return kind == OpKind::Sub && inner->operand(0) == b ? inner->operand(1) : nullptr;
}

Value* fold_logic(OpKind kind, Value* a, Value* b) {
  const bool decisive = kind == OpKind::Or;
  if (a->is_constant()) std::swap(a, b);
  if (a == b) return a;
  if (!b->is_constant()) return nullptr;
  return b == boolean(decisive) ? b : a;
}

const Op* named_function(const Value* pointer) {
  while (pointer->defined_by(OpKind::Cast)) pointer = pointer->op->operand(0);
  return pointer->defined_by(OpKind::Global) && pointer->pointee()->is_function ? pointer->op
                                                                                : nullptr;
}

bool named_member(const Value* value) {
  return value->defined_by(OpKind::Opaque) && value->op->operands().empty() &&
         value->op->is_pure() && value->op->external->name == member_constant;
}

/// Whether it is a variable or a reference, and so never null.
bool is_an_object(const Value* pointer) {
  if (const Function* owner = pointer->argument_of ? pointer->argument_of->function : nullptr)
    return owner->parameters[pointer->index].passing != Parameter::Passing::Value;
  return pointer->defined_by(OpKind::Global) ||
         (pointer->defined_by(OpKind::Local) && pointer->op->operands().empty());
}

Value* fold_binary(OpKind kind, Value* a, Value* b, const Type* type, bool linear) {
  if (kind == OpKind::Offset) return b->is_zero() ? a : nullptr;
  if (linear && a->is_zero() && (kind == OpKind::Mul || kind == OpKind::Div)) return a;
  if (a->is_constant() && b->is_constant() && !type->is_lanes())
    return fold_constants(kind, a, b, type);
  const bool is_integer = !a->type->is_real();
  const bool algebraic = is_integer || linear;
  switch (kind) {
    case OpKind::Add:
      if (algebraic && (a->is_zero() || b->is_zero())) return a->is_zero() ? b : a;
      if (!is_integer) return nullptr;
      return cancel(kind, a, b) ? cancel(kind, a, b) : cancel(kind, b, a);
    case OpKind::Sub:
      if (algebraic && b->is_zero()) return a;
      if (!is_integer) return nullptr;
      return a == b ? zero(type) : cancel(kind, a, b);
    case OpKind::Mul:
      if (algebraic && (a->is_zero() || b->is_zero())) return zero(type);
      if (b->is_constant(1)) return a;
      return a->is_constant(1) ? b : nullptr;
    case OpKind::Div:
      return b->is_constant(1) ? a : nullptr;
    case OpKind::And:
    case OpKind::Or:
      return type->is_bool() ? fold_logic(kind, a, b) : nullptr;
    case OpKind::Distance:
      if (a == b) return zero(type);
      return nullptr;
    case OpKind::Eq:
    case OpKind::Ne:
      if (const Op* function = named_function(a);
          function && (b->is_constant() || named_function(b)))
        return boolean((!b->is_constant() && named_function(b)->text == function->text) ==
                       (kind == OpKind::Eq));
      if (named_member(a) && named_member(b))
        return boolean((a->op->external->text == b->op->external->text) == (kind == OpKind::Eq));
      if (a->type->is_pointer() && b->is_constant() && is_an_object(base_of(a)))
        return boolean(kind == OpKind::Ne);
      [[fallthrough]];
    default:
      if (!is_integer) return nullptr;
      if (a == b) return compare(kind, 0, 0);
      if (!a->type->is_int() || a->type->is_signed) return nullptr;
      if (b->is_zero() && (kind == OpKind::Lt || kind == OpKind::Ge)) return compare(kind, 1, 0);
      if (a->is_zero() && (kind == OpKind::Gt || kind == OpKind::Le)) return compare(kind, 0, 1);
      return nullptr;
  }
}

Value* fold_select(Value* condition, Value* a, Value* b) {
  if (condition->is_constant()) return condition->is_zero() ? b : a;
  if (a == b) return a;
  return a == boolean(true) && b == boolean(false) ? condition : nullptr;
}

}  // namespace

Value* fold(OpKind kind, llvm::ArrayRef<Value*> operands, const Type* type, bool linear) {
  if (kind == OpKind::Opaque) return nullptr;
  if (kind == OpKind::Select) return fold_select(operands[0], operands[1], operands[2]);
  if (operands.size() == 1) return fold_unary(kind, operands[0], type, linear);
  if (operands.size() == 2) return fold_binary(kind, operands[0], operands[1], type, linear);
  return nullptr;
}

}  // namespace adjoin

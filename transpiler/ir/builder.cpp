#include "transpiler/ir/builder.h"

#include "transpiler/ir/fold.h"

namespace adjoin {

Builder Builder::at(Op* before) const {
  Builder other = *this;
  other.before_ = before;
  return other;
}

Op* Builder::make(OpKind kind, llvm::ArrayRef<Value*> operands, const Type* type) const {
  Op* op = region().insert(std::make_unique<Op>(kind), before_);
  op->location = location;
  op->backward = backward;
  op->set_operands(operands);
  if (type && !type->is_void()) op->add_result(type);
  return op;
}

Op* Builder::make_like(const Op& op, llvm::ArrayRef<Value*> operands) const {
  Op* copy = make(op.kind, operands);
  static_cast<Attributes&>(*copy) = op;
  copy->backward |= backward;
  for (const auto& result : op.results) {
    Value* value = copy->add_result(result->type);
    value->inherit_name(result.get());
    value->linear = result->linear;
  }
  return copy;
}

Value* Builder::pure(OpKind kind, llvm::ArrayRef<Value*> operands, const Type* type) const {
  if (Value* folded = fold(kind, operands, type, false)) return folded;
  return make(kind, operands, type)->result();
}

Value* Builder::linear(OpKind kind, llvm::ArrayRef<Value*> operands, const Type* type) const {
  if (kind == OpKind::Sub && operands[0]->is_zero()) return linear(OpKind::Neg, operands[1], type);
  if (Value* folded = fold(kind, operands, type, true)) return folded;
  Op* op = make(kind, operands, type);
  op->linear = op->result()->linear = true;
  return op->result();
}

Value* Builder::scale(OpKind kind, Value* tangent, Value* factor, bool strong) const {
  Value* product = linear(kind, {tangent, factor}, tangent->type);
  if (product != tangent && product != factor && product->op) product->op->strong = strong;
  return product;
}

Value* Builder::change_lanes(OpKind kind, Value* value, const Type* type, std::int64_t level,
                             bool is_linear) const {
  Value* result = is_linear ? linear(kind, {value}, type) : pure(kind, {value}, type);
  if (result->op) result->op->index = level;
  return result;
}

Value* Builder::binary(OpKind kind, Value* a, Value* b) const {
  const bool compares = kind >= OpKind::Eq && kind <= OpKind::Ge;
  return pure(kind, {a, b}, compares ? bool_type() : a->type);
}

Value* Builder::select(Value* condition, Value* a, Value* b) const {
  return pure(OpKind::Select, {condition, a, b}, a->type);
}

Value* Builder::trip_count(Value* low, Value* high) const {
  if (low->is_zero() && !low->type->is_signed) return high;
  return select(binary(OpKind::Gt, high, low), sub(high, low), zero(low->type));
}

Value* Builder::offset(Value* pointer, Value* index) const {
  return pure(OpKind::Offset, {pointer, index}, pointer->type);
}

Value* Builder::decay(Value* array) const {
  const Type* type = pointer_to(array->pointee()->element, array->type->points_to_const);
  return make(OpKind::Decay, {array}, type)->result();
}

Value* Builder::field(Value* record, std::size_t index) const {
  const Type* type =
      pointer_to(record->pointee()->fields[index].type, record->type->points_to_const);
  Op* op = make(OpKind::Field, {record}, type);
  op->index = static_cast<std::int64_t>(index);
  return op->result();
}

Value* Builder::local(const Type* type, std::string name, bool zeroed) const {
  Op* op = make(OpKind::Local, {}, pointer_to(type));
  op->zeroed = zeroed;
  op->result()->name = std::move(name);
  return op->result();
}

Op* Builder::call(Function& callee, llvm::ArrayRef<Value*> arguments) const {
  Op* op = make(OpKind::Call, arguments);
  op->callee = &callee;
  for (const Value* result : callee.results()) op->add_result(result->type);
  return op;
}

Value* Builder::array(const Type* type, Value* count, std::string name) const {
  Value* first = local(type, std::move(name));
  if (!count->is_constant(1) || type->size > largest_on_stack) first->op->add_operand(count);
  return first;
}

Value* Builder::spill(Value* value, std::string name) const {
  Value* holder = local(value->type, std::move(name));
  store(holder, value);
  return holder;
}

Value* Builder::load(Value* pointer) const {
  return make(OpKind::Load, {pointer}, pointer->pointee())->result();
}

Op* Builder::store(Value* pointer, Value* value) const {
  return make(OpKind::Store, {pointer, value});
}

Value* Builder::vector_data(Value* vector) const {
  const Type* type = pointer_to(vector->pointee()->element, vector->type->points_to_const);
  return make(OpKind::VectorData, {vector}, type)->result();
}

Value* Builder::vector_size(Value* vector) const {
  return make(OpKind::VectorSize, {vector}, size_type())->result();
}

Op* Builder::make_if(Value* condition) const {
  Op* op = make(OpKind::If, {condition});
  op->add_region();
  op->add_region();
  return op;
}

Op* Builder::make_for(Value* low, Value* high, std::string index_name) const {
  Op* op = make(OpKind::For, {low, high});
  op->add_region().add_argument(low->type, std::move(index_name));
  return op;
}

Op* Builder::make_while() const {
  Op* op = make(OpKind::While, {});
  op->add_region();
  op->add_region();
  return op;
}

Value* Builder::guarded(Value* condition, llvm::function_ref<Value*(const Builder&)> then,
                        Value* otherwise) const {
  Op* branch = make_if(condition);
  Value* value = then(at(*branch->regions[0]));
  branch->regions[0]->yield()->add_operand(value);
  branch->regions[1]->yield()->add_operand(otherwise);
  Value* result = branch->add_result(value->type);
  result->linear = value->linear;
  return result;
}

Op* Builder::repeat(Value* count, llvm::function_ref<void(const Builder&, Value*)> body,
                    std::string index_name) const {
  Op* loop = make_for(zero(count->type), count, std::move(index_name));
  body(at(loop->body()), loop->body().argument(0));
  return loop;
}

}  // namespace adjoin

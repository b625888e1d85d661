#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// The size in bytes above which a local that Adjoin makes gets a count, and so goes on the heap.
constexpr std::uint64_t largest_on_stack = 1 << 14;

/// Inserts operations before a given one. Pure operations are folded where they can be.
class Builder {
 public:
  Location location;
  bool backward = false;

  /// Takes its location and sweep from `before`.
  explicit Builder(Op* before)
      : location(before->location), backward(before->backward), before_(before) {}
  explicit Builder(const Region& region) : Builder(region.yield()) {}

  /// A builder like this one, somewhere else.
  Builder at(Op* before) const;
  Builder at(const Region& region) const { return at(region.yield()); }
  Op* position() const { return before_; }
  Region& region() const { return *before_->parent; }

  /// `type` is that of the result, if there is one.
  Op* make(OpKind kind, llvm::ArrayRef<Value*> operands, const Type* type = nullptr) const;
  /// A copy of `op` with other operands and without its regions.
  Op* make_like(const Op& op, llvm::ArrayRef<Value*> operands) const;
  Value* pure(OpKind kind, llvm::ArrayRef<Value*> operands, const Type* type) const;
  /// Arithmetic on tangents or adjoints, or a load of one.
  Value* linear(OpKind kind, llvm::ArrayRef<Value*> operands, const Type* type) const;

  /// A tangent or adjoint, times or divided by `factor`.
  Value* scale(OpKind kind, Value* tangent, Value* factor, bool strong) const;
  /// A Broadcast or a SumLanes.
  Value* change_lanes(OpKind kind, Value* value, const Type* type, std::int64_t level,
                      bool is_linear) const;

  /// Arithmetic or a comparison.
  Value* binary(OpKind kind, Value* a, Value* b) const;
  Value* add(Value* a, Value* b) const { return binary(OpKind::Add, a, b); }
  Value* sub(Value* a, Value* b) const { return binary(OpKind::Sub, a, b); }
  Value* mul(Value* a, Value* b) const { return binary(OpKind::Mul, a, b); }
  Value* negate(Value* condition) const { return pure(OpKind::Not, {condition}, bool_type()); }
  Value* select(Value* condition, Value* a, Value* b) const;
  Value* cast(Value* value, const Type* type) const { return pure(OpKind::Cast, {value}, type); }
  /// How many indices [low, high) holds.
  Value* trip_count(Value* low, Value* high) const;

  Value* offset(Value* pointer, Value* index) const;
  Value* decay(Value* array) const;
  Value* field(Value* record, std::size_t index) const;

  /// The address of one lane of the lanes at `lanes`.
  Value* lane(Value* lanes, Value* index) const { return offset(decay(field(lanes, 0)), index); }
  /// Calls `callee`, with all of its results.
  Op* call(Function& callee, llvm::ArrayRef<Value*> arguments) const;
  /// A new local that holds `value`.
  Value* spill(Value* value, std::string name = "") const;

  Value* local(const Type* type, std::string name, bool zeroed = false) const;
  /// A local of `count` objects.
  Value* array(const Type* type, Value* count, std::string name) const;
  Value* load(Value* pointer) const;
  Op* store(Value* pointer, Value* value) const;
  Value* vector_data(Value* vector) const;
  Value* vector_size(Value* vector) const;

  /// These come with empty regions, and without results or carried values.
  Op* make_if(Value* condition) const;
  Op* make_for(Value* low, Value* high, std::string index_name = "i") const;
  Op* make_while() const;
  /// `condition ? then() : otherwise`, evaluating `then` only if need be.
  Value* guarded(Value* condition, llvm::function_ref<Value*(const Builder&)> then,
                 Value* otherwise) const;
  /// Runs `body` for each index below `count`.
  Op* repeat(Value* count, llvm::function_ref<void(const Builder&, Value*)> body,
             std::string index_name = "i") const;

 private:
  Op* before_;
};

}  // namespace adjoin

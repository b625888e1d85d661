#pragma once

#include <llvm/ADT/SetVector.h>

#include "transpiler/derive/lane_layout.h"
#include "transpiler/ir/builder.h"

namespace adjoin {

/// The part of `batch` that works one lane at a time: on pointers whose lanes lie apart, and on
/// calls that cannot take lanes. Such a pointer is no value. Its address arithmetic is repeated in
/// each loop over the lanes, and where it is loaded or handed on it becomes a table of pointers.
class SeparateLanes {
 public:
  SeparateLanes(Program& program, const LaneLayout& layout, unsigned width)
      : program_(program), layout_(layout), width_(width) {}

  /// Rewrites an operation without regions that takes or gives such a pointer.
  void visit(Op& op);
  /// Rewrites a linear call of a function that has a rule, or a reverse rule that is not linear.
  void repeat_call(Op& call);

  /// Makes a table, which `holders` then stand for.
  Value* add_table(const Builder& builder, llvm::ArrayRef<const Value*> holders);
  /// Makes `argument` the address of a table.
  void take_table(Value* argument);
  /// Writes the lanes of `pointer` into `table`.
  void fill(const Builder& builder, Value* table, Value* pointer);
  Value* table_of(const Value* pointer) const { return tables_.lookup(pointer); }
  Value* copy_to_table(const Builder& builder, Value* pointer);
  void copy_table(const Builder& builder, Value* to, Value* from) const;
  /// The type that `pointer` has in one lane.
  const Type* narrow_type(const Value* pointer) const;
  const Type* table_type(const Type* pointer) const {
    return lanes_of(without_const(pointer), width_);
  }

  /// Whether `value` has lanes. This also knows the values that have been made here.
  bool is_batched(const Value* value) const {
    return layout_.is_batched(value) || gathered_.contains(value);
  }
  bool has_replaced(Op* op) const { return replaced_.contains(op); }
  /// Erases what has been rewritten. Nothing else may still use it.
  void finish();

 private:
  using Body = llvm::function_ref<Op*(const Builder&, Value* lane, Values& operands)>;

  Value* in_lane(const Builder& builder, Value* value, Value* lane) const;
  void allocate(Op& op);
  void for_each_lane(Op& op, Body body);

  /// Where the first lane's objects start, and how many each lane has.
  struct Block {
    Value* start;
    Value* count;
  };

  Program& program_;
  const LaneLayout& layout_;
  unsigned width_;
  llvm::DenseMap<const Value*, Value*> tables_;
  llvm::DenseMap<const Value*, Block> blocks_;
  llvm::DenseMap<const Value*, Value*> spilled_;
  llvm::DenseSet<const Value*> gathered_;
  llvm::SetVector<Op*> replaced_;
};

}  // namespace adjoin

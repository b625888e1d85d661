#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

#include "transpiler/ir/clone.h"

namespace adjoin {

/// The part of one statement that some of its operations and values depend on, through operands
/// and control, but not through memory.
class Slice {
 public:
  explicit Slice(const Op& statement) : statement_(statement) {}

  void add(const Op& op);
  void add(Value* value);

  const Op& statement() const { return statement_; }
  bool needs(const Value* value) const { return values_.contains(value); }
  bool contains(const Op* op) const { return ops_.contains(op); }
  const llvm::SetVector<const Op*>& ops() const { return ops_; }
  /// The values that it takes from outside the statement.
  const llvm::SetVector<Value*>& inputs() const { return inputs_; }

  /// Copies the slice's part of `op`, or of a region's contents. What it leaves out becomes zero.
  Op* copy(const Op& op, Cloner& cloner, const Builder& builder) const;
  void copy(const Region& region, Cloner& cloner, const Builder& builder) const;

 private:
  const Op& statement_;
  llvm::SetVector<const Op*> ops_;
  llvm::DenseSet<const Value*> values_;
  llvm::SetVector<Value*> inputs_;
};

/// Whether the two are made by the same pure operations from the same values.
bool is_same_formula(const Value* a, const Value* b);
/// Whether `value` can be computed outside `op`, without a fault, given that `free` can.
bool is_formula_outside(const Value* value, const Op& op, const Value* free = nullptr);
/// Computes it there, with `swap.second` for `swap.first`.
Value* copy_formula(Value* value, const Op& op, const Builder& builder,
                    std::pair<const Value*, Value*> swap = {});

}  // namespace adjoin

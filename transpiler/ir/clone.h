#pragma once

#include <llvm/ADT/DenseMap.h>

#include "transpiler/ir/builder.h"

namespace adjoin {

/// Copies operations, replacing the values that it has been told of or has already copied.
class Cloner {
 public:
  /// Set when inlining, to record the call in every copied location.
  Location call_site;

  void map(const Value* from, Value* to) { values_[from] = to; }
  Value* operator[](Value* value) const { return values_.lookup_or(value, value); }
  Values operator[](llvm::ArrayRef<Value*> values) const;

  Op* clone(const Op& op, const Builder& builder);
  /// Copies all but the Yield, and returns what that would give.
  Values clone_contents(const Region& region, const Builder& builder);
  /// Copies arguments, operations and Yield into a new region.
  void clone_into(const Region& from, Region& to);

 private:
  llvm::DenseMap<const Value*, Value*> values_;
  llvm::DenseMap<const SourcePoint*, Location> locations_;
};

/// Adds to `program` a copy of `function` and of all that it can call.
Function& import_function(Program& program, Function& function);

/// Copies `callee`'s body in place of a call at the builder's location, and returns its results.
Values inline_body(const Function& callee, llvm::ArrayRef<Value*> arguments,
                   const Builder& builder);

}  // namespace adjoin

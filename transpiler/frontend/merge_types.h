#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>

#include "transpiler/ir/type.h"

namespace adjoin {

/// Each source has types of its own, and the IR compares them by address. This picks one of each.
class TypeMerger {
 public:
  /// Merges `type` and its parts with those of the same names. Throws `InputError` if they differ.
  void add(const Type* type);
  /// Merges two types that C++ takes for the same, even if one has no name in the output.
  /// Returns false, and is of no further use, if they differ.
  bool merge(const Type* a, const Type* b);
  /// Makes the chosen types refer to each other.
  void finish();

  /// Whether `type` has parts that the type chosen for it does not show.
  bool is_hidden(const Type* type) const { return !type->is_opaque() && chosen(type)->is_opaque(); }
  const Type* operator()(const Type* type) const;

 private:
  const Type* chosen(const Type* type) const;

  llvm::SetVector<const Type*> seen_;
  llvm::StringMap<const Type*> by_name_;
  llvm::DenseMap<const Type*, const Type*> replaced_;
};

}  // namespace adjoin

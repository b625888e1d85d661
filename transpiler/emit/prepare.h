#pragma once

#include <llvm/ADT/DenseMap.h>

#include "transpiler/ir/ir.h"

namespace adjoin {

/// For each Local that C++ can declare where it is first given a value, the operation that does so.
using Initializers = llvm::DenseMap<const Value*, const Op*>;

/// Removes the values that a compiler would warn are unused, and the guards and destructor calls
/// that a declaration makes implicit.
void prepare(Function& function, Initializers& initializers);

bool has_guards(const Value* local);

}  // namespace adjoin

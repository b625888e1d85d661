#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// The constant or existing value that a pure operation is sure to give, or null.
/// Primal arithmetic folds only where the result keeps every bit; `linear` arithmetic follows
/// algebra, so a zero tangent times anything is zero.
Value* fold(OpKind kind, llvm::ArrayRef<Value*> operands, const Type* type, bool linear);

}  // namespace adjoin

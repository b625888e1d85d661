#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Names an Opaque that is a pointer to one member. Those of different members differ in text.
constexpr std::string_view member_constant = "member";

/// The constant or existing value that a pure operation is sure to give, or null.
/// Primal arithmetic folds only where the result keeps every bit; `linear` arithmetic follows
/// algebra, so a zero tangent times anything is zero.
Value* fold(OpKind kind, llvm::ArrayRef<Value*> operands, const Type* type, bool linear);

}  // namespace adjoin

#pragma once

#include "transpiler/ir/builder.h"

namespace adjoin {

/// `"file:line"`, for a message at run time.
std::string quoted_place(const Location& location);
/// Calls a function in `<adjoin/SPACE.h>` that carries no derivative.
Op* call_runtime(const Builder& builder, const std::string& space, const std::string& call,
                 llvm::ArrayRef<Value*> operands, const Type* result = nullptr);

}  // namespace adjoin

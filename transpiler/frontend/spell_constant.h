#pragma once

#include <clang/AST/Expr.h>

#include <optional>
#include <string>

#include "transpiler/frontend/type_lowering.h"

namespace adjoin {

/// Text that gives the value of `constant` in any source: numbers, lists of them, and arithmetic
/// on other constants and the library's math functions. Nothing, if it is anything else.
std::optional<std::string> spell_constant(const clang::VarDecl& constant,
                                          const TypeLowering& types);

}  // namespace adjoin

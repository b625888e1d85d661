#pragma once

#include <clang/AST/Decl.h>

#include "transpiler/frontend/type_lowering.h"
#include "transpiler/ir/ir.h"

namespace adjoin {

/// Library code that stays closed, but is known to change no floating number that stays.
enum class Bookkeeping : std::uint8_t {
  None,
  Looks,    // It finds an entry of a map, steps an iterator, or counts the owners of an object.
  Changes,  // It adds entries to a map, removes some, or moves them to another.
};

Bookkeeping bookkeeping_of(const clang::FunctionDecl* function, TypeLowering& types);
/// Tells the analyses what an opaque call of such a function does, or of a last resort.
void describe_bookkeeping(const clang::FunctionDecl* function, TypeLowering& types, External& call);

}  // namespace adjoin

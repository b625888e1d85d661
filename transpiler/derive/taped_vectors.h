#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// If `op` is a resize, reserve or undo with a tape, replaces it by operations that have
/// derivatives. They do what the functions of those names in <adjoin/vectors.h> do.
bool expand_taped_vector(Op& op);

}  // namespace adjoin

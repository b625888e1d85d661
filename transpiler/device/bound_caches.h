#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Gives the arrays and tapes that a thread makes for itself sizes that are known at compile time.
/// Throws `InputError` if one has no bound, or they are too large.
bool bound_local_memory(const Region& kernel);

}  // namespace adjoin

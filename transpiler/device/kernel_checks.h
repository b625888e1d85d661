// What Adjoin refuses in kernels.
#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Throws `InputError` at a volatile number that other blocks can reach.
void check_volatile_accesses(const Program& program);

/// Throws `InputError` if a kernel that has derivatives does what a backward sweep cannot mirror.
/// Expects: `linearize`.
void check_reversible_kernels(const Program& program);

}  // namespace adjoin

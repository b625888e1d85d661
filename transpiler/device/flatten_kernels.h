#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Makes each kernel one body without calls, that starts with its shared memory, and notes which
/// axes of the grid it reads.
bool flatten_kernels(Program& program);

/// Stops launching the user's own kernel where its body has gained derivatives.
bool note_changed_kernels(Program& program);

/// Throws `InputError` if a kernel that has derivatives does what a backward sweep cannot mirror.
/// Expects: `linearize`.
void check_reversible_kernels(const Program& program);

}  // namespace adjoin

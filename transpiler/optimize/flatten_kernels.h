#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Makes each kernel one body without calls, that starts with its shared memory, and notes which
/// axes of the grid it reads.
bool flatten_kernels(Program& program);

/// Stops launching the user's own kernel where its body has gained derivatives.
bool note_changed_kernels(Program& program);

}  // namespace adjoin

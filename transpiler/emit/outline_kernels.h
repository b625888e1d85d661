#pragma once

#include "transpiler/ir/request.h"

namespace adjoin {

/// Makes a `__global__` function of each Launch in `function` that does more than the user's
/// kernel. What is left of a Launch has an empty body, and its kernel's arguments as operands.
void outline_kernels(Function& function, Program& program, const Request& request);

}  // namespace adjoin

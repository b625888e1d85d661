#pragma once

#include "transpiler/driver/pass_runner.h"
#include "transpiler/ir/ir.h"

namespace adjoin {

/// Makes the kernels of a finished derivative fast, and fit for a GPU. Nothing can be
/// differentiated after that. `optimize` runs the ordinary passes.
void finish_kernels(Program& program, const PassRunner& run, llvm::function_ref<void()> optimize);

}  // namespace adjoin

#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Gives back its own start and step to each loop that strides through a grid.
void restore_strides(const Function& function);

}  // namespace adjoin

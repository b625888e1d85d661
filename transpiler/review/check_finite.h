#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Has host code throw at the first tangent or adjoint that is NaN or infinite.
bool check_finite(Program& program);

}  // namespace adjoin

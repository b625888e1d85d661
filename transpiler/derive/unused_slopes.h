#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// In `r = sqrt(x); y = x > 0 ? r : x`, the adjoint of `r` is zero just where its slope is NaN.
/// This makes such products `strong`: those with a slope that may not be finite, on the way to a
/// tangent that only some branches use. Expects: `linearize`.
bool guard_unused_slopes(Program& program);

/// Makes every linear product and quotient `strong`.
void make_zeros_strong(Program& program);

}  // namespace adjoin

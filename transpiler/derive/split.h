#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Parts the operations from `first` up to `end` into primal and linear ones, by marking all that
/// depend on a linear value. This is what lets a rule, which is plain C++, be transposed.
/// Throws `InputError` where a tangent is used in a way that is not linear.
void split(Op* first, const Op* end);

}  // namespace adjoin

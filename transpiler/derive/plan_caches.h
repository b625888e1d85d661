#pragma once

#include "transpiler/derive/transpose.h"

namespace adjoin {

/// Replaces each Recall by the value itself where it is at hand, or by computing it again, or by a
/// cache, and keeps shadows alive for as long as the backward sweep needs them.
/// Expects: `transpose`, and no dead code, which would be cached too. Leaves: ordinary IR.
bool plan_caches(Program& program, const BackwardFunctions& backward, bool recompute);

}  // namespace adjoin

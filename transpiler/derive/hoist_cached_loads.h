#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Moves a load that must be cached out of a loop that does not change it, so that the cache has
/// one dimension less. Expects: `transpose`.
bool hoist_cached_loads(Program& program);

}  // namespace adjoin

#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Has the backward sweep repeat the stores that filled a tile of shared memory, so that it can
/// read the tile again and need not cache each load from it.
/// Expects: `transpose` and `fuse_sweeps`. Leaves: such memory marked `refilled`.
bool refill_shared_memory(Program& program);

}  // namespace adjoin

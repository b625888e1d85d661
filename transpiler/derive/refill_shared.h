#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Has the backward sweep repeat the stores that filled a tile of shared memory, so that it can
/// read the tile again and need not cache each load from it.
/// Expects: `transpose` and `fuse_sweeps`. Leaves: such memory marked `refilled`.
bool refill_shared_memory(Program& program);

/// Gives a backward sweep that refills memory in the forward sweep's own kernel another name for
/// it, so that the next derivative sees two tiles with one fill each. Expects: `plan_caches`.
bool rename_refilled_memory(Program& program);

}  // namespace adjoin

#pragma once

#include "transpiler/derive/transpose.h"

namespace adjoin {

struct CacheOptions {
  bool recompute = true;  // Without it, all that can be stored is.
  bool share = true;      // See `share_caches`.
};

/// Replaces each Recall by the value itself where it is at hand, or by computing it again, or by a
/// cache, and keeps shadows alive for as long as the backward sweep needs them.
/// Expects: `transpose`, and no dead code, which would be cached too. Leaves: ordinary IR.
bool plan_caches(Program& program, const BackwardFunctions& backward, CacheOptions options);

}  // namespace adjoin

#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// The `index` of a loop or branch that holds both of its sweeps.
constexpr std::int64_t fused = -1;

/// Whether `region` runs its backward sweep straight after its forward one, and so has its own
/// values at hand.
bool holds_both_sweeps(const Program& program, const Region& region);

/// Joins a loop or branch to its backward twin, so that each iteration uses its values at once and
/// caches do not grow with the loop. That takes independent iterations, and a twin that needs
/// nothing computed from the loop's results. Work that does need them moves after both, if it is
/// primal or only adds to adjoints.
/// Expects: `transpose`.
bool fuse_sweeps(Program& program);

/// Replaces the adjoints that a backward loop carries unchanged, such as that of a sum.
bool release_unchanged_adjoints(Program& program);

}  // namespace adjoin

#pragma once

#include "transpiler/analysis/uniformity.h"

namespace adjoin {

/// Sets the `index` of each Shuffle whose distance may differ between the lanes of a warp.
bool mark_uneven_shuffles(const Region& kernel, const Uniformity& uniformity);

/// Takes the lanes that skip a branch or an iteration out of the constant masks in it, if they may
/// wait later on.
bool narrow_masks(const Region& kernel, const Uniformity& uniformity);

}  // namespace adjoin

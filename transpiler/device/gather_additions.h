#pragma once

#include "transpiler/analysis/effects.h"

namespace adjoin {

/// Where all threads along an axis add to the same elements of shared memory in a loop, gives each
/// thread some of the elements, and has it sum what every thread would have added.
///   for (k) d_a[ty][k] += d_c * b[k][tx];
/// becomes
///   for (j) d_a[ty][tx] += d_c_by_thread[ty][j] * b[tx][j];
/// It does so for one loop at a time. Expects: `converge_barriers`.
bool gather_additions(const Region& kernel, const EffectAnalysis& effects);

}  // namespace adjoin

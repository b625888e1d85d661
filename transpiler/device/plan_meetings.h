// Threads that read one number all add to its adjoint, and threads that store one number may each
// look for its adjoint. A derivative is first made safe, and only the outermost is made fast.
#pragma once

#include "transpiler/analysis/uniformity.h"

namespace adjoin {

/// Makes atomic each addition that a backward sweep makes to memory which other threads can reach.
bool make_additions_atomic(Program& program);

/// An atomic addition of Adjoin's for which no way has been chosen yet.
inline bool is_unplanned(const Op& op) {
  return op.is(OpKind::Accumulate) && op.atomic && op.text.empty();
}

/// Makes plain those additions, and loads that take, whose address only one thread has.
bool relax_owned_accesses(const Region& kernel, const EffectAnalysis& effects);

/// Parts additions to shared memory with barriers, where each alone has one thread to an address.
///   d_s[t - 1] += a; d_s[t] += b;   becomes   d_s[t - 1] += a; __syncthreads(); d_s[t] += b;
bool take_turns(const Region& kernel, const EffectAnalysis& effects);

/// Sums what one thread adds to one address, in a loop or in branches, and adds that once.
bool sum_before_adding(const Region& kernel, const EffectAnalysis& effects);

/// Leaves to the grid's first thread the checks whose answer is the same in all.
bool check_once(const Region& kernel);

/// Has a block or a warp that meets at one address sum its terms before one atomic addition.
bool choose_additions(const Region& kernel, const EffectAnalysis& effects);

}  // namespace adjoin

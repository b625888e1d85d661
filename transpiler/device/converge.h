// A derivative goes on after its primal has ended, so threads that the primal lets return early
// come to wait at later barriers, out of step with the others.
#pragma once

#include "transpiler/analysis/uniformity.h"

namespace adjoin {

/// Has all threads of a block reach each of its barriers.
///   if (c) { a; __syncthreads(); b; }   becomes   if (c) a; __syncthreads(); if (c) b;
bool converge_barriers(const Region& kernel, const Uniformity& uniformity);

/// Has all threads that `any` asks run as many iterations of `loop` as the one with most, and skip
/// those that are not their own. Returns the branch that does so.
Op* align_iterations(Op& loop, Value* active,
                     llvm::function_ref<Value*(const Builder&, Value*)> any);

/// Removes the barriers that have no access to memory between them and another.
bool drop_repeated_barriers(const Region& kernel, const EffectAnalysis& effects);

}  // namespace adjoin

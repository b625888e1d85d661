// What the threads of a parallel loop have in common.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include "transpiler/analysis/effects.h"
#include "transpiler/ir/threads.h"

namespace adjoin {

/// The loops with a Parallel hint, outer ones first.
std::vector<Op*> parallel_loops(const Program& program);
/// Visits the operations of `loop`, and of all that it calls.
void walk_with_callees(const Op& loop, llvm::function_ref<void(Op&)> visit);
/// Those of `places` that outlast an iteration of `loop`.
PlaceSet shared_among(const PlaceSet& places, const Op& loop, const PointsTo& memory);
/// Whether every iteration may write one and the same variable, other than by atomic additions.
bool writes_one_variable(const Op& loop, const EffectAnalysis& effects);

/// The pointers that may lead into the middle of an array.
llvm::DenseSet<const Value*> interior_pointers(const Program& program, const PointsTo& memory);

}  // namespace adjoin

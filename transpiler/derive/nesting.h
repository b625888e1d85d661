// A finished derivative is ordinary code to the one that is taken of it.
#pragma once

#include "transpiler/ir/request.h"

namespace adjoin {

/// Makes the root of a finished derivative callable like any lowered function.
void make_callable(Program& program, const Request& request);

/// Clears what earlier derivatives say of their shadows and sweeps. Resizes that a tape can undo
/// become the plain operations that they stand for.
bool forget_sweeps(Program& program);

/// Makes their tangents ordinary numbers, so that no perturbation is taken for another. Until then,
/// a constant zero that a caller gives as a seed still folds through their arithmetic.
bool forget_tangents(Program& program);

/// Removes an inner derivative's checks of overlap where its arguments are known to be separate.
bool drop_needless_checks(Program& program);

}  // namespace adjoin

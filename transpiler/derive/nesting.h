// A finished derivative is ordinary code to the one that is taken of it.
#pragma once

#include "transpiler/ir/request.h"

namespace adjoin {

/// Makes the root of a finished derivative callable like any lowered function.
void make_callable(Program& program, const Request& request);

/// Clears the marks that earlier derivatives left, so that no perturbation is taken for another.
/// Resizes that a tape can undo become the plain operations that they stand for.
bool forget_derivation(Program& program);

/// Removes an inner derivative's checks of overlap where its arguments are known to be separate.
bool drop_needless_checks(Program& program);

}  // namespace adjoin

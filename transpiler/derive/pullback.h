#pragma once

#include "transpiler/ir/request.h"

namespace adjoin {

/// Moves all that follows the root's Pause into a function of its own, and makes the root return an
/// `adjoin::Pullback` that calls it. What that function needs moves to the pullback's tape.
/// Expects: to be the last pass, as no analysis sees the call.
bool defer_backward_sweep(Program& program, const Request& request);

}  // namespace adjoin

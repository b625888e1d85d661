#pragma once

#include "transpiler/derive/entry.h"

namespace adjoin {

/// Forward mode, and the only pass that knows calculus. Beside each active number it computes a
/// tangent, and beside each pointer that leads to one, a pointer into shadow memory.
///   y = a * x   gains   d_y = d_a * x + d_x * a
/// Leaves: tangent arithmetic marked `linear`; shadow allocations and reshaping marked `shadow`.
bool linearize(Program& program, const Entry& entry);

/// Gives each way in which the root calls a function, by which arguments vary, its own copy of it.
bool specialize_calls(Program& program, const Entry& entry);

}  // namespace adjoin

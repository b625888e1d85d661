#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Marks the For loops whose linear work may be done in any order of iterations: they carry
/// tangents only as sums, and each shadow that they write is only added to, or is written at
/// different elements in each iteration, or is a buffer that each iteration overwrites before use.
/// Expects: `linearize`.
bool mark_independent_loops(Program& program);

}  // namespace adjoin

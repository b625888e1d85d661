#pragma once

#include "transpiler/derive/entry.h"

namespace adjoin {

/// Gives each tangent, adjoint and shadow `entry.request.width` lanes. The primal and its caches
/// stay as they are, and serve all lanes.
///   d_y = d_x * a   becomes   d_y = d_x * broadcast(a)
/// `is_final` says that no derivative will be taken of the result, so that a call on shadows may
/// become one of the runtime's batched calls, which have no rules.
/// Expects: `linearize`, and in reverse mode `plan_caches`.
bool batch(Program& program, const Entry& entry, bool is_final);

}  // namespace adjoin

#pragma once

#include "transpiler/ir/request.h"

namespace adjoin {

/// Fills the root of `program`, which has the map's signature, with a loop of calls of the primal.
void build_map(Program& program, const Request& request);

}  // namespace adjoin

#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Runs the independent iterations of loops side by side, in SIMD lanes, where that looks faster
/// than what a compiler would make of them. In a nest it chooses the best loop.
/// Unless it `weighs` the costs, it takes the outermost loops that can.
/// It adds a remark on what became of each loop.
bool run_in_lanes(Program& program, bool weighs, std::vector<Remark>& remarks);

}  // namespace adjoin

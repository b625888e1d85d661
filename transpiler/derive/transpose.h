#pragma once

#include <map>

#include <llvm/ADT/DenseMap.h>
#include "transpiler/ir/ir.h"

namespace adjoin {

/// For each function but the root that has a derivative, the function that holds its backward
/// sweep.
using BackwardFunctions = std::map<const Function*, Function*>;

/// The `text` of a deferred block that follows the whole backward sweep of its region.
constexpr std::string_view at_the_end = "last";

/// Runs the linear half of the program backwards, turning tangents into adjoints.
///   d_y = d_x * a   becomes   d_x += d_y * a
/// The root gains a backward sweep after its forward one. A loop, branch or call and its twin in
/// the other sweep share a positive `index`.
/// Expects: `linearize`. Leaves: Recalls of primal values, and a pending tape, for `plan_caches`.
bool transpose(Program& program, BackwardFunctions& backward);

/// For each region of a loop, a branch or a launch in the forward sweep, that of its twin, if any.
llvm::DenseMap<const Region*, const Region*> twin_regions(const Program& program);

}  // namespace adjoin

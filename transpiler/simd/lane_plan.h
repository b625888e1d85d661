#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

#include <set>

#include "transpiler/analysis/dependence.h"

namespace adjoin {

/// Thrown at what keeps a loop out of lanes.
struct Obstacle {
  std::string reason;
};

/// What it takes for the iterations of a For to run in any order, or at once.
struct LanePlan {
  /// Locals from outside the loop, through which no iteration passes anything on.
  llvm::SmallVector<Value*> buffers;
  /// For a write, the accesses that only a test at run time can tell apart from it.
  llvm::MapVector<const Op*, llvm::SmallVector<const Op*>> doubts;
  /// Reads of memory that the loop leaves alone.
  llvm::DenseSet<const Op*> stable_reads;
  /// Pairs of accesses that must keep their order within an iteration.
  llvm::DenseSet<std::pair<const Op*, const Op*>> ordered;

  /// Math functions whose results the program compares. Their vector forms round differently, and a
  /// number must stay equal to itself.
  std::set<std::string> compared_functions;

  bool keeps_order(const Op* a, const Op* b) const {
    return ordered.contains({a, b}) || ordered.contains({b, a});
  }
};
using LanePlans = std::map<const Op*, LanePlan>;

/// A plan for each loop, or else an entry in `obstacles`. Sums may be reassociated.
LanePlans plan_lanes(const Program& program, std::map<const Op*, Obstacle>& obstacles);

}  // namespace adjoin

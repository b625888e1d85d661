#pragma once

#include <set>

#include "transpiler/analysis/uniformity.h"

namespace adjoin {

/// Accesses of one kernel that different threads may make at the same time, to the same place.
struct Rivals {
  std::vector<const Op*> accesses;
  bool in_shared_memory = false;
  /// The loops in which two of them are in the same iteration whenever they meet.
  std::set<const Op*> in_step = {};
};

/// Groups `accesses`. Barriers part those to shared memory; nothing parts the blocks of a grid.
std::vector<Rivals> find_rivals(const Region& kernel, llvm::ArrayRef<Op*> accesses,
                                const PointsTo& memory);

/// Whether `pointer` leads only to memory that passes `test`.
bool points_only_to(const Value* pointer, const PointsTo& memory, bool (*test)(const Place&));
bool is_shared_memory(const Place& place);

}  // namespace adjoin

#pragma once

#include <llvm/ADT/DenseMap.h>

#include "transpiler/ir/ir.h"

namespace adjoin {

/// A guess at the time that code takes, in simple instructions. It is for a processor between
/// AVX2 and AVX-512, and for loops that are neither short nor long.
class Costs {
 public:
  double of(const Op& op) const;
  double of(const Region& region) const;
  /// Records what a loop costs once the host's compiler has vectorised it.
  void settle(const Op& loop, double cost) { settled_[&loop] = cost; }
  void forget(Op& op) {
    walk(op, [&](Op& inner) { settled_.erase(&inner); });
  }

 private:
  llvm::DenseMap<const Op*, double> settled_;
};

}  // namespace adjoin

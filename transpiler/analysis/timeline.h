#pragma once

#include <llvm/ADT/DenseMap.h>

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Numbers the root's operations in order, to tell what may run before what.
class Timeline {
 public:
  struct Span {
    int first = 0;
    int last = 0;
  };
  static constexpr int start = 0;
  static constexpr int end = std::numeric_limits<int>::max();

  explicit Timeline(const Program& program);

  /// The numbers of an operation of the root and of the last one inside it.
  Span position(const Op& op) const { return positions_.lookup(&op); }
  /// When `op` may run, in one pass through `scope` (by default, the whole program): throughout
  /// the outermost loop around it, or, in another function, throughout the calls that lead there.
  Span when(const Op& op, const Region* scope = nullptr) const;

 private:
  llvm::DenseMap<const Op*, Span> positions_;
  llvm::DenseMap<const Function*, Span> calls_;
};

}  // namespace adjoin

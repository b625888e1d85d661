#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "transpiler/analysis/effects.h"

namespace adjoin {

/// Where another value's cache holds the element that a load gives.
struct Loan {
  Value* lender;     // Defined directly in a For, in which it runs along the array.
  const Op* access;  // The load or store that ties the lender to the array.
  /// The element is the one that the lender had when its own counter was `counter + shift`.
  const Value* counter;
  std::int64_t shift;
  bool is_from_last_iteration = false;  // Of the loop around the lender's.
};
using Loans = llvm::DenseMap<const Value*, Loan>;

/// Finds the loads among the `stored` values of `forward` that need no cache of their own, as one
/// cache holds an array's contents from one write of it to the next. That is so for `u[i - 1]`
/// beside `u[i]`, and for `state[j]` after `state[i] = std::tanh(...)`.
/// `can_lend` says whether a value's cache will be within reach, also from the next iteration.
Loans share_caches(const Region& forward, const llvm::DenseSet<const Value*>& stored,
                   const EffectAnalysis& effects,
                   llvm::function_ref<bool(const Value*, bool to_next_iteration)> can_lend);

}  // namespace adjoin

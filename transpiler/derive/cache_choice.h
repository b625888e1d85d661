#pragma once

#include <llvm/ADT/DenseSet.h>

#include "transpiler/analysis/effects.h"
#include "transpiler/analysis/timeline.h"
#include "transpiler/ir/slice.h"

namespace adjoin {

/// Whether `place` is in memory that ends with a region which has only the forward sweep.
bool dies_before_backward_sweep(const Program& program, const PointsTo& memory, unsigned place);

/// The nearest region around `region` that holds both sweeps, if only branches lie between.
const Region* scope_without_loops(const Program& program, const Region* region);

/// Decides which values of the forward sweep are stored, and which the backward sweep computes
/// again. It describes the program as it was before any cache was added.
class CacheChoice {
 public:
  /// Without `recompute`, it stores all that it can.
  CacheChoice(const Program& program, bool recompute);

  /// The cheapest values to store so that all of `needed` follow from them, from those that
  /// `is_free` accepts, and from memory that nothing has overwritten.
  llvm::DenseSet<const Value*> choose(const Function& function, llvm::ArrayRef<Value*> needed,
                                      llvm::function_ref<bool(const Value*)> is_free);

  /// Whether `allocation`, a shadow, is used by the backward sweep alone, which can then make it.
  bool can_be_made_later(const Op& allocation) const { return made_later_.contains(&allocation); }

  /// Whether the backward sweep would get the same value if it repeated `read`.
  bool is_still_there(const Op& read);
  /// Whether `value` takes the same values in every iteration of `loop`, a For around it.
  bool is_invariant(const Value* value, const Op& loop, int depth = 0);
  /// For the result of a branch or a loop that `choose` may leave to be computed again: how.
  const Slice& slice_for(const Value* value) const { return slices_.at(value); }
  const EffectAnalysis& effects() const { return effects_; }

 private:
  llvm::DenseSet<const Value*> cut(llvm::ArrayRef<Value*> needed,
                                   llvm::function_ref<bool(const Value*)> is_free);
  bool keep_decisions_around(const Region& inner, llvm::function_ref<bool(const Value*)> known);
  bool can_recompute(const Value* value);
  bool is_root_of_constant(const Op& call);
  bool can_repeat_control(const Value* value);
  const Region& scope_of(const Op& op) const;
  std::int64_t cost_of(const Value* value);

  const Program& program_;
  bool recompute_;
  EffectAnalysis effects_;
  Timeline timeline_;
  llvm::DenseSet<const Op*> primal_work_;  // What would run even with no backward sweep.
  llvm::DenseSet<const Op*> made_later_;
  llvm::DenseSet<const Value*> into_later_;  // Pointers into those, which cannot be stored.
  std::map<const Region*, std::vector<int>> last_writes_;
  std::map<const Op*, PlaceSet> loop_writes_;
  std::map<const Value*, Slice> slices_;
  llvm::DenseSet<const Value*> decisions_;  // Conditions and bounds that must not be repeated.
};

}  // namespace adjoin

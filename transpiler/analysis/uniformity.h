#pragma once

#include "transpiler/analysis/effects.h"
#include "transpiler/ir/device.h"

namespace adjoin {

/// Which threads of a kernel agree. Values in a loop are compared within one iteration.
class Uniformity {
 public:
  Uniformity(const Region& kernel, const EffectAnalysis& effects);

  /// The axes along which threads may have different values of it.
  Axes of(const Value* value) const;
  /// Those along which a branch may go different ways, or a loop run different iterations.
  Axes of_control(const Op& op) const;
  /// Whether all threads of a block reach `op`, and equally often.
  bool is_convergent(const Op& op) const;
  /// Of the axes along which the launch may have several threads: those whose index the kernel
  /// reads or that are sure to have several, and the others.
  Axes used_axes() const { return used_ & ~single_; }
  Axes ignored_axes() const { return all_axes & ~used_ & ~single_; }

 private:
  void propagate(const Op& op);
  Axes of_load(const Op& load) const;
  void add(const Value* value, Axes axes);

  const Region& kernel_;
  const PointsTo& memory_;
  PlaceSet written_;
  llvm::DenseMap<const Value*, Axes> axes_;
  Axes used_;
  Axes single_ = 0;
  bool changed_ = false;
};

}  // namespace adjoin

#pragma once

#include "transpiler/analysis/affine.h"
#include "transpiler/ir/device.h"

namespace adjoin {

/// Visits the comparisons of integers that are true if `condition` is `holds`. `kind` is the
/// comparison that is true of the operation's operands.
void for_each_known_comparison(Value* condition, bool holds,
                               llvm::function_ref<void(OpKind kind, Value*, Value*)> visit);

/// Bounds that hold in all threads of a kernel, as values of type `long`, or null.
class ThreadBounds {
 public:
  /// With `on_host`, a bound may be computed from what the host has before the launch. Otherwise it
  /// is a constant.
  ThreadBounds(const Region& kernel, bool on_host);

  Value* most(Value* value) { return bound(Polynomial::of(value), true); }
  Value* most_iterations(const Op& loop);

 private:
  Value* bound(const Polynomial& p, bool upper);
  Value* bound_product(llvm::ArrayRef<Value*> factors, bool upper);
  Value* bound_single(Value* value, bool upper);
  Value* bound_choice(Value* condition, Value* a, Value* b, bool upper);
  Value* bound_of_grid(const Op& op, bool upper);
  Value* bound_of_call(const Op& call, bool upper);
  Value* on_host(Value* value);
  Value* extreme(Value* a, Value* b, bool upper) const;
  Value* either(Value* a, Value* b, bool upper) const;

  const Region& kernel_;
  bool on_host_;
  Builder b_;
};

}  // namespace adjoin

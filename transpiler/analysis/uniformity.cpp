#include "transpiler/analysis/uniformity.h"

#include "transpiler/analysis/data_flow.h"

namespace adjoin {

Uniformity::Uniformity(const Region& kernel, const EffectAnalysis& effects)
    : kernel_(kernel),
      memory_(effects.points_to()),
      written_(effects.of(kernel).writes),
      used_(kernel.parent ? kernel.parent->used_axes : kernel.function->used_axes) {
  for (int axis = 0; kernel.parent && axis < axis_count; ++axis)
    if (const Value* extent = extent_of(*kernel.parent, axis); extent->is_constant())
      (extent->integer == 1 ? single_ : used_) |= 1U << axis;
  if (!is_whole_kernel(kernel))
    for (const auto& argument : kernel.arguments) add(argument.get(), all_axes);
  do {
    changed_ = false;
    walk(kernel, [&](Op& op) { propagate(op); });
  } while (changed_);
}

Axes Uniformity::of(const Value* value) const { return axes_.lookup(value); }

Axes Uniformity::of_control(const Op& op) const {
  if (op.is(OpKind::While)) return of(op.regions[0]->yield()->operand(0));
  return op.is(OpKind::For) ? of(op.operand(0)) | of(op.operand(1)) : of(op.operand(0));
}

bool Uniformity::is_convergent(const Op& op) const {
  if (op.parent == &kernel_) return is_whole_kernel(kernel_);
  return !(of_control(*op.parent_op()) & thread_axes) && is_convergent(*op.parent_op());
}

void Uniformity::add(const Value* value, Axes axes) {
  Axes& known = axes_[value];
  changed_ |= (axes & ~known) != 0;
  known |= axes;
}

/// Blocks do not wait for one another, so they may see different states of what the kernel writes.
Axes Uniformity::of_load(const Op& load) const {
  Axes axes = of(load.operand(0));
  for (const unsigned id : memory_.accessed(load.operand(0))) {
    const Place& place = memory_[id];
    const bool is_own = is_thread_private(place);
    if (written_.test(id)) axes |= is_own ? all_axes : block_axes;
    if (is_own && place.origin == Place::Origin::Allocation) axes = all_axes;
  }
  return axes;
}

void Uniformity::propagate(const Op& op) {
  if (!op.regions.empty()) {
    for_each_handover(op, [&](Value* from, Value* to) { add(to, of(from)); });
    for (const auto& result : op.results) add(result.get(), of_control(op));
    if (op.is(OpKind::For))
      add(op.body().argument(0), of(op.operand(op.reversed != op.mirrored ? 1 : 0)));
    return;
  }
  Axes axes = all_axes;
  if (op.is(OpKind::GridValue)) {
    axes = op.index == ThreadNumber ? all_axes : op.index < axis_count ? 1U << op.index : 0;
    if (op.index < axis_count) used_ |= axes;
  } else if (op.is_pure() || op.is(OpKind::Shared)) {
    axes = 0;
    for (const Value* operand : op.operands()) axes |= of(operand);
  } else if (op.is(OpKind::Load) && !op.takes) {
    axes = of_load(op);
  } else if (op.is(OpKind::Barrier)) {
    axes = block_axes;
  }
  for (const auto& result : op.results) add(result.get(), axes);
}

}  // namespace adjoin

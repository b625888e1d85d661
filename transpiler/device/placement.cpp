#include "transpiler/device/placement.h"

#include "transpiler/analysis/effects.h"
#include "transpiler/ir/device.h"

namespace adjoin {
namespace {

bool runs_on_device(const Op& op) {
  return kernel_of(op) || (op.external && op.external->rule && op.external->rule->on_device);
}

/// The memory that operations touch themselves, on each side. A Transfer can reach any.
struct Touched {
  PlaceSet by_host, by_device;
};

Touched find_touched(const Program& program, const EffectAnalysis& effects, bool only_backward) {
  Touched touched;
  walk(program, [&](Op& op) {
    if (op.callee || op.is(OpKind::Transfer) || op.is(OpKind::Free) || op.is(OpKind::Pause) ||
        op.is_stack_access() || op.is(OpKind::TapeAllocate) ||
        (op.external && op.external->only_checks_overlap) || (only_backward && !op.backward))
      return;
    const Effects own = effects.of_itself(op);
    (runs_on_device(op) ? touched.by_device : touched.by_host) |= own.reads | own.writes;
  });
  touched.by_device.reset(PointsTo::world);
  return touched;
}

bool starts_any_device_work(const Program& program) {
  return llvm::any_of(program.root().body.ops,
                      [](const auto& op) { return starts_device_work(*op); });
}

void synchronize(Op* before) {
  Builder builder(before);
  builder.backward = true;
  builder.location = nullptr;
  call_runtime(builder, "synchronize", {});
}

/// Waits before each statement of the backward sweep that touches `shared` from the host.
void wait_within(const Region& region, const PlaceSet& shared, const EffectAnalysis& effects,
                 bool is_busy) {
  for (Op* op : region.snapshot()) {
    if (!op->backward) continue;
    if (starts_device_work(*op)) {
      for (const auto& inner : op->regions)
        if (!op->is(OpKind::Launch)) wait_within(*inner, shared, effects, true);
      is_busy = true;
    } else if (const Effects own = effects.of(*op);
               is_busy && !op->is_stack_access() && (own.reads | own.writes).intersects(shared)) {
      synchronize(op);
      is_busy = false;
    }
  }
}

}  // namespace

bool wait_for_device(Program& program) {
  const Region& body = program.root().body;
  const auto first = llvm::find_if(
      body.ops, [](const auto& op) { return op->backward && starts_device_work(*op); });
  if (first == body.ops.end()) return false;
  Op* start = first->get();
  const EffectAnalysis effects(program);
  const PlaceSet shared = find_touched(program, effects, true).by_device;
  for (const auto& function : program.functions)
    wait_within(function->body, shared, effects, function.get() != &program.root());
  synchronize(start);
  synchronize(body.yield());
  return true;
}

void check_parameters_on_host(const Program& program, const Request& request) {
  if (!starts_any_device_work(program)) return;
  const EffectAnalysis effects(program);
  const Touched touched = find_touched(program, effects, false);
  const PlaceSet written = effects.of(program.root().body).writes;
  for (const unsigned id : touched.by_device) {
    const Place& place = effects.points_to()[id];
    if (place.origin != Place::Origin::Parameter ||
        (request.parameters[place.owner->index].role == RequestedParameter::Role::Constant &&
         !written.test(id)))
      continue;
    throw InputError(
        program.root().location,
        "a driver needs '" + place.owner->name + "' in host memory, but the device uses it",
        {{nullptr, "copy it to the device inside the function, or use a batched derivative"}});
  }
}

bool place_on_device(Program& program) {
  if (!starts_any_device_work(program)) return false;
  const EffectAnalysis effects(program);
  const PointsTo& memory = effects.points_to();
  const Touched touched = find_touched(program, effects, false);
  bool changed = false;
  walk(program, [&](Op& op) {
    if (!op.is_allocation() || kernel_of(op) || op.result()->pointee() == tape_type() ||
        !(op.shadow || op.kept || op.cache))
      return;
    const PlaceSet places = memory.accessed(op.result());
    if (op.space != Space::Host || !places.intersects(touched.by_device)) return;
    op.space = places.intersects(touched.by_host) ? Space::Managed : Space::Device;
    changed = true;
  });
  return changed;
}

}  // namespace adjoin

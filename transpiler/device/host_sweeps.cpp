#include "transpiler/device/host_sweeps.h"

#include <llvm/ADT/SetVector.h>

#include "transpiler/analysis/effects.h"
#include "transpiler/ir/device.h"

namespace adjoin {
namespace {

Value* send_to_device(Value* tangent, const Op& launch) {
  Builder builder(tangent->op ? tangent->op->following() : tangent->region()->front());
  builder.location = launch.location;
  const std::string name = tangent->name.empty() ? "d_argument" : tangent->name;
  const auto shadow = [&](const std::string& suffix, Space space) {
    Value* local = builder.local(tangent->type, name + suffix, true);
    local->op->shadow = true;
    local->op->space = space;
    return local;
  };
  Value* on_host = shadow("_sum", Space::Host);
  Value* on_device = shadow("_on_device", Space::Device);
  builder.make(OpKind::Accumulate, {on_host, tangent})->linear = true;
  Op* transfer = builder.make(OpKind::Transfer, {on_device, on_host, constant(size_type(), 1)});
  transfer->linear = transfer->adds = true;
  return on_device;
}

bool is_in_loop(const Op& op) {
  return op.parent_op() && (op.parent_op()->is_loop() || is_in_loop(*op.parent_op()));
}

/// The host waits for each sum that it reads, so a loop's `0.5 * d_dt` is better left to the
/// kernel.
bool is_worth_repeating(const Value* tangent) {
  const Op* op = tangent->op;
  if (!op || !op->is_pure() || !is_in_loop(*op)) return false;
  const auto is_outside = [](const Value* part) {
    const Op* owner = part->region()->parent;
    return !owner || (!owner->is_loop() && !is_in_loop(*owner));
  };
  return llvm::all_of(op->operands(), [&](const Value* part) {
    return !part->linear || is_outside(part) || is_worth_repeating(part);
  });
}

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

bool pass_tangents_in_memory(Program& program) {
  llvm::DenseMap<const Value*, Value*> sent;
  for (const Region* kernel : kernels_of(program)) {
    if (!kernel->parent) continue;
    llvm::SetVector<Value*> tangents;
    walk(*kernel, [&](Op& op) {
      for (Value* operand : op.operands())
        if (operand->linear && !defined_inside(operand, kernel->parent)) tangents.insert(operand);
    });
    Builder builder(kernel->front());
    builder.location = kernel->parent->location;
    const auto receive = [&](const auto& self, Value* tangent) -> Value* {
      if (is_worth_repeating(tangent)) {
        Values operands(tangent->op->operands());
        for (Value*& operand : operands) operand = operand->linear ? self(self, operand) : operand;
        return builder.make_like(*tangent->op, operands)->result();
      }
      Value*& memory = sent[tangent];
      if (!memory) memory = send_to_device(tangent, *kernel->parent);
      Value* copy = builder.linear(OpKind::Load, {memory}, tangent->type);
      copy->name = tangent->name;
      return copy;
    };
    for (Value* tangent : tangents) {
      Value* copy = receive(receive, tangent);
      for (Op* user : llvm::to_vector(tangent->users))
        if (kernel->ancestor_of(user))
          user->set_operand(llvm::find(user->operands(), tangent) - user->operands().begin(), copy);
    }
  }
  return !sent.empty();
}

bool keep_device_memory(Program& program) {
  const Function& root = program.root();
  std::vector<Op*> frees;
  walk(program, [&](Op& op) {
    if (op.is(OpKind::Free) && op.space != Space::Host) frees.push_back(&op);
  });
  if (frees.empty()) return false;

  const PointsTo memory(program);
  PlaceSet kept;
  for (const Op* free : frees) kept |= memory.targets(free->operand(0));
  PlaceSet lost = memory.exposed();
  for (unsigned id = 0; id < memory.size(); ++id) {
    const Op* source = memory[id].owner ? memory[id].owner->op : nullptr;
    if (memory[id].origin != Place::Origin::Allocation) lost |= memory[id].targets;
    if (!source || !source->is(OpKind::Allocate) || source->space == Space::Host ||
        &source->parent->owner() != &root || is_in_loop(*source))
      lost.set(id);
  }
  for (const Value* result : root.results()) lost |= memory.reachable(result);
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Op* free : frees) {
      const PlaceSet& targets = memory.targets(free->operand(0));
      if (targets.intersects(lost) || &free->parent->owner() != &root) changed |= (lost |= targets);
    }
  }
  kept.intersectWithComplement(lost);
  for (const unsigned id : kept) memory[id].owner->op->kept = true;
  std::erase_if(frees,
                [&](const Op* free) { return !memory.targets(free->operand(0)).intersects(kept); });
  for (Op* free : frees) free->erase();
  return !frees.empty();
}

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

bool drop_last_clears(Program& program) {
  const auto clears = [](const Op& op) {
    return op.is(OpKind::Transfer) && op.backward && op.operand(1)->is_constant();
  };
  const std::vector<Op*> ops = program.root().body.snapshot();
  if (llvm::none_of(ops, [&](const Op* op) { return clears(*op); })) return false;
  const EffectAnalysis effects(program);
  const PointsTo& memory = effects.points_to();
  PlaceSet needed;
  for (unsigned id = 0; id < memory.size(); ++id)
    if (memory[id].origin != Place::Origin::Allocation) needed.set(id);
  std::vector<Op*> dead;
  for (Op* op : llvm::reverse(ops)) {
    if (clears(*op) && !memory.accessed(op->operand(0)).intersects(needed)) dead.push_back(op);
    needed |= effects.of(*op).reads;
  }
  for (Op* op : dead) op->erase();
  return !dead.empty();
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

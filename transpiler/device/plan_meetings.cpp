#include "transpiler/device/plan_meetings.h"

#include <llvm/ADT/MapVector.h>

#include "transpiler/analysis/ownership.h"
#include "transpiler/device/shared_memory.h"
#include "transpiler/ir/slice.h"

namespace adjoin {
namespace {

std::vector<Op*> find_all(const Region& kernel, llvm::function_ref<bool(const Op&)> test) {
  std::vector<Op*> found;
  walk(kernel, [&](Op& op) {
    if (test(op)) found.push_back(&op);
  });
  return found;
}

/// A reverse rule may say `d_x[i] = d_x[i] + term`.
void recognize_addition(Op& store) {
  const Op* sum = store.operand(1)->defined_by(OpKind::Add);
  for (std::size_t i = 0; sum && i < 2; ++i) {
    const Op* old = sum->operand(i)->op;
    if (!old || !old->is_read() || old->operand(0) != store.operand(0) ||
        old->result()->users.size() != 1 || sum->result()->users.size() != 1)
      continue;
    store.kind = OpKind::Accumulate;
    store.set_operand(1, sum->operand(1 - i));
    return;
  }
}

void relax(Op& access) {
  access.atomic = false;
  if (!std::exchange(access.takes, false)) return;
  Builder after = Builder(&access).at(access.following());
  after.store(access.operand(0), zero(access.result()->type))->linear = access.linear;
}

/// The proofs take threads that differ only along an axis that the kernel ignores not to exist.
void check_ignored_axes(const Region& kernel, Axes ignored) {
  constexpr const char* name = "check_unused_axes";
  const auto is_check = [&](const Op& op) { return op.external && op.external->name == name; };
  if (ignored == 0 || !find_all(kernel, is_check).empty()) return;
  Builder builder(kernel.front());
  builder.location = nullptr;
  builder.backward = kernel.parent && kernel.parent->backward;
  Value* extents = nullptr;
  for (int axis = 0; axis < axis_count; ++axis) {
    if ((ignored >> axis & 1) == 0) continue;
    Value* extent = grid_value(builder, BlockExtent + axis);
    extents = extents ? builder.mul(extents, extent) : extent;
  }
  call_runtime(builder, name, {extents});
}

/// The outermost statement after which `add` could be made once, or null.
Op* outermost_for(const Op& add, const Region& kernel, const Uniformity& uniformity,
                  const EffectAnalysis& effects) {
  const PlaceSet places = effects.of_itself(add).writes;
  const bool all_meet = (uniformity.of(add.operand(0)) & 1) == 0 && is_whole_kernel(kernel);
  Op* best = nullptr;
  for (const Region* region = add.parent; region != &kernel; region = region->parent->parent) {
    Op& outer = *region->parent;
    const auto interferes = [&](const Op& op) {
      if (op.is(OpKind::Barrier) || (op.is(OpKind::Accumulate) && op.atomic)) return false;
      const Effects own = effects.of_itself(op);
      return (own.reads | own.writes).intersects(places);
    };
    if (!is_formula_outside(add.operand(0), outer) || has_inside(outer, interferes)) break;
    if (outer.is_loop() || all_meet) best = &outer;
  }
  return best;
}

}  // namespace

bool make_additions_atomic(Program& program) {
  const std::vector<const Region*> kernels = kernels_of(program);
  if (kernels.empty()) return false;
  const PointsTo memory(program);
  for (const Region* kernel : kernels) {
    walk(*kernel, [&](Op& op) {
      if (!op.backward || !op.is_access() ||
          points_only_to(op.operand(0), memory, is_thread_private))
        return;
      if (op.is(OpKind::Store) && !op.linear) recognize_addition(op);
      op.atomic |= op.is(OpKind::Accumulate);
    });
  }
  return true;
}

bool relax_owned_accesses(const Region& kernel, const EffectAnalysis& effects) {
  const PointsTo& memory = effects.points_to();
  const Uniformity uniformity(kernel, effects);
  std::vector<Op*> relaxed;
  Axes assumed = 0;
  const auto takes = +[](const Op& op) { return op.takes; };
  for (bool (*kind)(const Op&) : {takes, +[](const Op& op) { return is_unplanned(op); }}) {
    std::vector<Op*> contested;
    for (Op* op : find_all(kernel, kind)) {
      // Any number of threads may store a zero.
      const bool only_clears = op->takes && op->result()->users.empty();
      const bool is_alone =
          only_clears || points_only_to(op->operand(0), memory, is_thread_private);
      (is_alone ? relaxed : contested).push_back(op);
    }
    for (const Rivals& rivals : find_rivals(kernel, contested, memory)) {
      if (!is_owned(rivals, kernel, uniformity)) continue;
      assumed = uniformity.ignored_axes();
      for (const Op* op : rivals.accesses) relaxed.push_back(const_cast<Op*>(op));
    }
  }
  for (Op* op : relaxed) relax(*op);
  check_ignored_axes(kernel, assumed);
  return !relaxed.empty();
}

bool take_turns(const Region& kernel, const EffectAnalysis& effects) {
  const Uniformity uniformity(kernel, effects);
  const auto is_owned_in_step = [&](const Op* add) {
    Rivals alone{{add}, true};
    for (const Region* region = add->parent; region != &kernel; region = region->parent->parent) {
      const Op& outer = *region->parent;
      if (outer.is_loop() && (uniformity.of_control(outer) & thread_axes) != 0) return false;
      alone.in_step.insert(&outer);
    }
    return is_owned(alone, kernel, uniformity);
  };
  std::vector<Op*> parted;
  for (const Rivals& rivals :
       find_rivals(kernel, find_all(kernel, is_unplanned), effects.points_to()))
    if (rivals.in_shared_memory && llvm::all_of(rivals.accesses, is_owned_in_step))
      for (const Op* add : rivals.accesses) parted.push_back(const_cast<Op*>(add));
  for (Op* add : parted) {
    add->atomic = false;
    make_barrier(Builder(add).at(add->following()));
  }
  if (!parted.empty()) check_ignored_axes(kernel, uniformity.ignored_axes());
  return !parted.empty();
}

bool sum_before_adding(const Region& kernel, const EffectAnalysis& effects) {
  const Uniformity uniformity(kernel, effects);
  llvm::MapVector<std::pair<Op*, Value*>, std::vector<Op*>> sums;
  for (Op* add : find_all(kernel, is_unplanned))
    if (Op* outer = outermost_for(*add, kernel, uniformity, effects))
      sums[{outer, add->operand(0)}].push_back(add);
  for (const auto& [key, adds] : sums) {
    const auto& [outer, pointer] = key;
    const Builder before = Builder(adds[0]).at(outer);
    const Builder after = before.at(outer->following());
    const std::string name = base_of(pointer)->name;
    Value* sum = before.local(pointer->pointee(), (name.empty() ? "d" : name) + "_sum", true);
    sum->op->shadow = true;
    before.store(sum, zero(pointer->pointee()))->linear = true;
    Op* once = after.make_like(*adds[0], {copy_formula(pointer, *outer, after),
                                          after.linear(OpKind::Load, {sum}, pointer->pointee())});
    once->strong = true;  // The address may be good only if there was something to add.
    for (Op* add : adds) {
      add->atomic = false;
      add->set_operand(0, sum);
    }
  }
  return !sums.empty();
}

bool choose_additions(const Region& kernel, const EffectAnalysis& effects) {
  const PointsTo& memory = effects.points_to();
  const Uniformity uniformity(kernel, effects);
  const std::vector<Op*> adds = find_all(kernel, is_unplanned);
  for (Op* add : adds) {
    const Axes varies = uniformity.of(add->operand(0));
    bool may_be_private = !is_whole_kernel(kernel);
    for (const unsigned id : memory.targets(add->operand(0)))
      may_be_private |= is_thread_private(memory[id]);
    bool is_repeated = false;
    for (const Region* region = add->parent; region != &kernel; region = region->parent->parent)
      is_repeated |= region->parent->is_loop();
    // A block sums one number at a time, through this much shared memory for each precision.
    constexpr std::uint64_t room = 32 * (sizeof(float) + sizeof(double));
    const bool block_meets = (varies & thread_axes) == 0 && uniformity.is_convergent(*add) &&
                             !is_repeated &&
                             static_shared_bytes(kernel) + room <= most_static_shared_bytes;
    add->text = may_be_private      ? "adjoin::cuda::add_anywhere"
                : block_meets       ? "adjoin::cuda::add_across_block"
                : (varies & 1) == 0 ? "adjoin::cuda::add_across_warp"
                : add->strong       ? "adjoin::cuda::add_unless_zero"
                                    : "atomicAdd";
  }
  return !adds.empty();
}

}  // namespace adjoin

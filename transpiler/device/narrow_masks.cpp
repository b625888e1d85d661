#include "transpiler/device/converge.h"

namespace adjoin {
namespace {

/// Whether all lanes of a warp agree on it, as on `threadIdx.x / 32 == 0` in a flat block.
bool is_same_in_warp(const Value* value, const Uniformity& uniformity) {
  constexpr int warp = 32;
  if ((uniformity.of(value) & thread_axes) == 0) return true;
  const Op* op = value->op;
  if (!op || !op->is_pure() || op->is(OpKind::GridValue)) return false;
  if (op->operands().size() == 2 && op->operand(1)->is_constant() &&
      (uniformity.used_axes() & thread_axes) == 1) {
    const std::int64_t c = op->operand(1)->integer;
    const Value* lane = op->operand(0);
    while (lane->defined_by(OpKind::Cast)) lane = lane->op->operand(0);
    const bool parts_warps =
        op->is(OpKind::Shr)
            ? c >= 5
            : (op->is(OpKind::Div) || op->is(OpKind::Lt) || op->is(OpKind::Ge)) && c % warp == 0;
    if (lane->defined_by(OpKind::GridValue) && parts_warps) return true;
  }
  return llvm::all_of(op->operands(),
                      [&](const Value* part) { return is_same_in_warp(part, uniformity); });
}

bool has_constant_mask(const Op& op) {
  return op.is_collective() && !is_block_barrier(op) && op.operands().back()->is_constant();
}

bool waits(const Op& op) {
  return op.is_collective() || (op.atomic && op.text.ends_with("across_block"));
}

Value* vote_in_warp(const Builder& builder, const char* function, Value* predicate, Value* mask,
                    const Type* result) {
  Op* vote = builder.make(OpKind::Vote, {predicate, mask}, result);
  vote->text = function;
  vote->location = nullptr;
  return vote->result();
}

Value* lanes_that_take(Op& branch, int side, Value* present) {
  const Builder builder(&branch);
  Value* takes = side == 0 ? branch.operand(0) : builder.negate(branch.operand(0));
  Value* lanes = vote_in_warp(builder, "__ballot_sync", builder.cast(takes, int_type()), present,
                              present->type);
  lanes->name = "lanes";
  return lanes;
}

/// `present` holds the lanes that run `region`, or is null if all do.
bool narrow_within(const Region& region, Value* present, bool waits_after,
                   const Uniformity& uniformity) {
  bool changed = false;
  const std::vector<Op*> ops = region.snapshot();
  for (Op* op : llvm::reverse(ops)) {
    const bool waits_inside = has_inside(*op, waits);
    const Type* mask_type = builtin_type("unsigned int");
    Value* all_lanes = present ? present : constant(mask_type, -1);
    if (op->is(OpKind::For) && (waits_after || op->mirrored) &&
        has_inside(*op, has_constant_mask) &&
        !(is_same_in_warp(op->operand(0), uniformity) &&
          is_same_in_warp(op->operand(1), uniformity))) {
      const auto any = [&](const Builder& b, Value* predicate) {
        return vote_in_warp(b, "__any_sync", predicate, all_lanes, int_type());
      };
      Op* branch = align_iterations(*op, boolean(true), any);
      narrow_within(*branch->regions[0], lanes_that_take(*branch, 0, all_lanes), true, uniformity);
      changed = waits_after = true;
      continue;
    }
    Builder builder(op);
    if (present && has_constant_mask(*op)) {
      Value* mask = op->operands().back();
      const bool is_full = mask == constant(mask->type, -1);
      op->set_operand(op->operands().size() - 1,
                      is_full ? present : builder.binary(OpKind::And, mask, present));
      changed = true;
    }
    const auto has_masks = [](const auto& side) {
      return llvm::any_of(side->ops,
                          [](const auto& each) { return has_inside(*each, has_constant_mask); });
    };
    // Lanes that take different sides may be meeting there.
    const bool parts_lanes = op->is(OpKind::If) && waits_after &&
                             llvm::count_if(op->regions, has_masks) == 1 &&
                             !is_same_in_warp(op->operand(0), uniformity);
    for (const auto& inner : op->regions) {
      Value* lanes = parts_lanes && has_masks(inner)
                         ? lanes_that_take(*op, inner == op->regions[0] ? 0 : 1, all_lanes)
                         : present;
      changed |=
          narrow_within(*inner, lanes, waits_after || (op->is_loop() && waits_inside), uniformity);
    }
    waits_after |= waits_inside;
  }
  return changed;
}

}  // namespace

bool narrow_masks(const Region& kernel, const Uniformity& uniformity) {
  return is_whole_kernel(kernel) && narrow_within(kernel, nullptr, false, uniformity);
}

}  // namespace adjoin

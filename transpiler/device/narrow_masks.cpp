#include "transpiler/device/narrow_masks.h"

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

/// The lanes that run a region, found by a vote before its branch when they are first asked for.
class Present {
 public:
  Present() = default;
  Present(Op& branch, bool holds, Present& outer)
      : branch_(&branch), holds_(holds), outer_(&outer) {}

  Value* lanes() {
    if (!branch_) return constant(builtin_type("unsigned int"), -1);
    if (lanes_) return lanes_;
    Value* outer = outer_->lanes();
    const Builder builder(branch_);
    Value* takes = holds_ ? branch_->operand(0) : builder.negate(branch_->operand(0));
    lanes_ =
        vote_in_warp(builder, "__ballot_sync", builder.cast(takes, int_type()), outer, outer->type);
    lanes_->name = "lanes";
    return lanes_;
  }

 private:
  Op* branch_ = nullptr;
  bool holds_ = true;
  Present* outer_ = nullptr;
  Value* lanes_ = nullptr;
};

class Narrower {
 public:
  explicit Narrower(const Uniformity& uniformity) : uniformity_(uniformity) {}

  /// `alive`, unless null, has the lanes that a mask in `region` may still name.
  void visit(const Region& region, Present& present, Present* alive, bool waits_after) {
    const std::vector<Op*> ops = region.snapshot();
    for (Op* op : llvm::reverse(ops)) {
      const bool waits_inside = has_inside(*op, waits);
      if (alive && has_constant_mask(*op)) narrow(*op, alive->lanes());
      if (op->is(OpKind::If))
        visit_branch(*op, present, alive, waits_after);
      else if (op->is_loop() && has_inside(*op, has_constant_mask))
        visit_loop(*op, present, alive, waits_after);
      waits_after |= waits_inside;
    }
  }

  bool changed = false;

 private:
  void narrow(Op& op, Value* lanes) {
    Value* mask = op.operands().back();
    const bool is_full = mask == constant(mask->type, -1);
    op.set_operand(op.operands().size() - 1,
                   is_full ? lanes : Builder(&op).binary(OpKind::And, mask, lanes));
    changed = true;
  }

  void visit_branch(Op& branch, Present& present, Present* alive, bool waits_after) {
    const auto has_masks = [](const auto& side) {
      return llvm::any_of(side->ops,
                          [](const auto& op) { return has_inside(*op, has_constant_mask); });
    };
    const bool parts_lanes = !is_same_in_warp(branch.operand(0), uniformity_);
    // Lanes that take different sides may be meeting there.
    const bool loses_lanes =
        parts_lanes && waits_after && llvm::count_if(branch.regions, has_masks) == 1;
    for (const auto& side : branch.regions) {
      Present inside(branch, side == branch.regions[0], present);
      visit(*side, parts_lanes ? inside : present, loses_lanes ? &inside : alive, waits_after);
    }
  }

  void visit_loop(Op& loop, Present& present, Present* alive, bool waits_after) {
    const auto agrees = [&](const Value* bound) { return is_same_in_warp(bound, uniformity_); };
    if (loop.is(OpKind::While) || !(waits_after || loop.mirrored) ||
        llvm::all_of(loop.operands().take_front(2), agrees)) {
      for (const auto& region : loop.regions) visit(*region, present, alive, true);
      return;
    }
    const auto any = [&](const Builder& builder, Value* predicate) {
      return vote_in_warp(builder, "__any_sync", predicate, present.lanes(), int_type());
    };
    Op* branch = align_iterations(loop, boolean(true), any);
    Present inside(*branch, true, present);
    visit(*branch->regions[0], inside, &inside, true);
    changed = true;
  }

  const Uniformity& uniformity_;
};

}  // namespace

bool mark_uneven_shuffles(const Region& kernel, const Uniformity& uniformity) {
  bool found = false;
  walk(kernel, [&](Op& op) {
    if (!op.is(OpKind::Shuffle)) return;
    op.index =
        is_same_in_warp(op.operand(1), uniformity) && is_same_in_warp(op.operand(2), uniformity)
            ? 0
            : 1;
    found |= op.index != 0;
  });
  return found;
}

bool narrow_masks(const Region& kernel, const Uniformity& uniformity) {
  if (!is_whole_kernel(kernel)) return false;
  Narrower narrower(uniformity);
  Present all;
  narrower.visit(kernel, all, nullptr, false);
  return narrower.changed;
}

}  // namespace adjoin

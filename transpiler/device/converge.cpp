#include "transpiler/device/converge.h"
#include <llvm/ADT/DenseSet.h>

namespace adjoin {
namespace {

bool has_barrier(const Op& op) { return has_inside(op, is_block_barrier); }

/// Moves code out of branches, and into pieces that each have a guard of their own.
class Converger {
 public:
  explicit Converger(const Uniformity& uniformity) : uniformity_(uniformity) {}

  /// Makes the operations of `region` run only where `active` holds, but for barriers.
  void guard(const Region& region, Value* active) { guard(region.snapshot(), active); }

  /// Hands the values of each piece on to those who use them outside it.
  void finish() {
    for (Op* piece : pieces_) {
      for (const auto& op : piece->regions[0]->ops) {
        for (const auto& result : op->results) {
          Value* outside = nullptr;
          for (Op* user : llvm::to_vector(result->users)) {
            if (encloses(piece, user)) continue;
            if (!outside) {
              outside = piece->add_result(result->type);
              outside->inherit_name(result.get());
              outside->linear = result->linear;
              piece->regions[0]->yield()->add_operand(result.get());
              piece->regions[1]->yield()->add_operand(zero(result->type));
            }
            user->set_operand(llvm::find(user->operands(), result.get()) - user->operands().begin(),
                              outside);
          }
        }
      }
    }
  }

  bool changed = false;

 private:
  void guard(llvm::ArrayRef<Op*> ops, Value* active) {
    Op* piece = nullptr;
    for (Op* op : ops) {
      if (op->is(OpKind::Yield)) break;
      if (has_barrier(*op)) {
        piece = nullptr;
        visit(*op, active);
      } else if (active == boolean(true)) {
        continue;
      } else if (can_run_anywhere(*op)) {
        if (piece) op->move_before(piece);
      } else {
        if (!piece) pieces_.push_back(piece = Builder(op).make_if(active));
        piece->location = nullptr;
        op->move_before(piece->regions[0]->yield());
        for (const auto& result : op->results) guarded_.insert(result.get());
      }
    }
  }

  /// Indices stay outside, where the analyses can still see them.
  bool can_run_anywhere(const Op& op) const {
    if (llvm::any_of(op.operands(), [&](const Value* v) { return guarded_.contains(v); }))
      return op.is(OpKind::Local);
    if (op.is(OpKind::Local) || op.is(OpKind::Shared)) return !op.external;
    const bool divides =
        (op.is(OpKind::Div) || op.is(OpKind::Rem)) && !op.operand(1)->is_constant();
    return op.is_pure() && !op.result()->type->is_real() && !divides;
  }

  bool is_uniform(const Op& op) const {
    const auto control = op.is(OpKind::While) ? op.regions[0]->yield()->operands()
                                              : op.operands().take_front(op.is_loop() ? 2 : 1);
    return (uniformity_.of_control(op) & thread_axes) == 0 &&
           llvm::none_of(control, [&](const Value* v) { return guarded_.contains(v); });
  }

  void visit(Op& op, Value* active) {
    const bool is_guarded = active != boolean(true);
    if (op.is(OpKind::Barrier)) {
      if (is_guarded && !op.operands().empty()) abstain(op, active);
    } else if (op.is(OpKind::If) && !is_uniform(op)) {
      flatten(op, active);
    } else if (!is_uniform(op) || (op.is(OpKind::While) && is_guarded)) {
      run_until_all_are_done(op, active);
    } else {
      // What an idle thread yields is zero, and goes unused.
      for (const auto& region : op.regions) {
        for (const auto& argument : llvm::drop_begin(region->arguments, op.is(OpKind::For) ? 1 : 0))
          if (is_guarded) guarded_.insert(argument.get());
        guard(*region, active);
      }
      for (const auto& result : op.results)
        if (is_guarded) guarded_.insert(result.get());
    }
  }

  /// An idle thread votes so as to change nothing.
  static void abstain(Op& vote, Value* active) {
    vote.set_operand(0, Builder(&vote).select(active, vote.operand(0),
                                              constant(int_type(), vote.text.ends_with("and"))));
  }

  void flatten(Op& branch, Value* active) {
    changed = true;
    const Builder builder(&branch);
    Value* condition = branch.operand(0);
    for (const auto& [side, region] : llvm::enumerate(branch.regions)) {
      Value* taken =
          builder.binary(OpKind::And, active, side == 0 ? condition : builder.negate(condition));
      const std::vector<Op*> ops = region->snapshot();
      region->move_contents_before(&branch);
      guard(ops, taken);
    }
    for (const auto& result : branch.results) {
      Value* chosen = builder.select(condition, branch.regions[0]->yield()->operand(result->index),
                                     branch.regions[1]->yield()->operand(result->index));
      chosen->inherit_name(result.get());
      result->replace_uses_with(chosen);
      guarded_.insert(chosen);
    }
    branch.erase();
  }

  /// The whole block loops for as long as any of its threads has work.
  void run_until_all_are_done(Op& loop, Value* active) {
    changed = true;
    const Builder builder(&loop);
    Op* all = builder.make_while();
    const Builder body = builder.at(all->body());
    const auto carry = [&](Value* initial, const Value* like) {
      const std::size_t k = all->add_carried(initial);
      for (Value* value : {all->carried(k), all->result(k), all->regions[0]->argument(k)}) {
        if (like) value->inherit_name(like);
        guarded_.insert(value);
      }
      return all->carried(k);
    };
    for (std::size_t i = 0; i < loop.results.size(); ++i) {
      Value* carried = carry(loop.initial(i), loop.carried(i));
      loop.carried(i)->replace_uses_with(carried);
      if (loop.is(OpKind::While)) loop.regions[0]->argument(i)->replace_uses_with(carried);
    }

    Value* works = nullptr;
    if (loop.is(OpKind::For)) {
      Value* counter = loop.body().argument(0);
      Value* edge = carry(loop.operand(loop.reversed ? 1 : 0), counter);
      Value* one = constant(edge->type, 1);
      works = body.binary(OpKind::And, active,
                          loop.reversed ? body.binary(OpKind::Gt, edge, loop.operand(0))
                                        : body.binary(OpKind::Lt, edge, loop.operand(1)));
      Value* next = body.select(
          works, body.binary(loop.reversed ? OpKind::Sub : OpKind::Add, edge, one), edge);
      guarded_.insert(next);
      counter->replace_uses_with(loop.reversed ? next : edge);
      all->body().yield()->set_operand(edge->index, next);
    } else {
      Value* worked = carry(active, nullptr);
      const std::vector<Op*> test = loop.regions[0]->snapshot();
      loop.regions[0]->move_contents_before(body.position());
      guard(test, worked);
      works = body.binary(OpKind::And, worked, loop.regions[0]->yield()->operand(0));
      all->body().yield()->set_operand(worked->index, works);
    }
    works->name = "works";

    Op* vote = body.make(OpKind::Barrier, {body.cast(works, int_type())}, int_type());
    vote->text = std::string(block_barrier) + "_or";
    const std::vector<Op*> ops = loop.body().snapshot();
    loop.body().move_contents_before(body.position());
    guard(ops, works);
    for (std::size_t i = 0; i < loop.results.size(); ++i) {
      all->body().yield()->set_operand(i, body.select(works, loop.next(i), all->carried(i)));
      loop.result(i)->replace_uses_with(all->result(i));
    }
    const std::size_t flag = all->add_carried(boolean(true));
    all->carried(flag)->name = all->regions[0]->argument(flag)->name = "any_works";
    all->body().yield()->set_operand(flag,
                                     body.binary(OpKind::Ne, vote->result(), zero(int_type())));
    all->regions[0]->yield()->add_operand(all->regions[0]->argument(flag));
    loop.erase();
  }

  const Uniformity& uniformity_;
  std::vector<Op*> pieces_;
  llvm::DenseSet<const Value*> guarded_;  // Only an active thread has them.
};

bool is_plain_barrier(const Op& op) { return is_block_barrier(op) && op.results.empty(); }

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

/// `present` holds the lanes that run `region`, or is null if all do.
bool narrow_within(const Region& region, Value* present, bool waits_after,
                   const Uniformity& uniformity) {
  bool changed = false;
  const std::vector<Op*> ops = region.snapshot();
  for (Op* op : llvm::reverse(ops)) {
    const bool waits_inside = has_inside(*op, waits);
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
      Value* lanes = present;
      if (parts_lanes && has_masks(inner)) {
        const Type* mask = builtin_type("unsigned int");
        Value* takes = inner == op->regions[0] ? op->operand(0) : builder.negate(op->operand(0));
        builder.location = nullptr;
        Op* vote = builder.make(
            OpKind::Vote, {builder.cast(takes, int_type()), present ? present : constant(mask, -1)},
            mask);
        vote->text = "__ballot_sync";
        (lanes = vote->result())->name = "lanes";
      }
      changed |=
          narrow_within(*inner, lanes, waits_after || (op->is_loop() && waits_inside), uniformity);
    }
    waits_after |= waits_inside;
  }
  return changed;
}

}  // namespace

bool converge_barriers(const Region& kernel, const Uniformity& uniformity) {
  if (!is_whole_kernel(kernel)) return false;
  Converger converger(uniformity);
  converger.guard(kernel, boolean(true));
  converger.finish();
  return converger.changed;
}

bool drop_repeated_barriers(const Region& kernel, const EffectAnalysis& effects) {
  const auto is_quiet = [&](const Op& op) {
    const Effects own = effects.of(op);
    PlaceSet touched = own.reads | own.writes;
    for (const unsigned id : PlaceSet(touched))
      if (is_thread_private(effects.points_to()[id])) touched.reset(id);
    return touched.empty();
  };
  // The nearest operation in one direction that other threads could notice.
  const auto neighbour = [&](const Op* op, Op* (Op::*step)() const) {
    do op = (op->*step)();
    while (op && is_quiet(*op));
    return op;
  };
  std::vector<Op*> repeated;
  const auto stays = [&](const Op* op) {
    return op && is_block_barrier(*op) && !llvm::is_contained(repeated, op);
  };
  walk(kernel, [&](Op& op) {
    if (!is_plain_barrier(op)) return;
    const Op* before = neighbour(&op, &Op::preceding);
    const Op* after = neighbour(&op, &Op::following);
    const bool is_at_an_end =
        op.parent == &kernel && is_whole_kernel(kernel) && (!before || !after);
    if (stays(before) || is_at_an_end) repeated.push_back(&op);
  });
  for (Op* barrier : repeated) barrier->erase();
  return !repeated.empty();
}

bool narrow_masks(const Region& kernel, const Uniformity& uniformity) {
  return is_whole_kernel(kernel) && narrow_within(kernel, nullptr, false, uniformity);
}

}  // namespace adjoin

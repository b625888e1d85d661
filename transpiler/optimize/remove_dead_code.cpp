#include "transpiler/ir/hints.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {
namespace {

/// Whether `pointer` and the addresses made from it are only ever written through.
bool is_never_read(const Value* pointer) {
  return llvm::all_of(pointer->users, [&](const Op* user) {
    if (user->is_address()) return is_never_read(user->result());
    if (user->is(OpKind::VectorData))
      return !contains(pointer->pointee()->element, Type::Kind::Vector) &&
             is_never_read(user->result());
    const bool writes = user->is(OpKind::Store) || user->is(OpKind::Accumulate) ||
                        ((user->is(OpKind::VectorResize) || user->is(OpKind::VectorReserve)) &&
                         user->operands().size() == 2);
    return writes && !llvm::is_contained(user->operands().drop_front(), pointer);
  });
}

class Liveness {
 public:
  Liveness(const Program& program, llvm::function_ref<bool(const Op&)> roots) {
    walk(program, [&](Op& op) {
      if (has_effect(op) && roots(op)) keep(&op);
    });
    for (const auto& function : program.functions)
      for (const Value* result : function->results()) need(result);
    while (!pending_.empty()) trace(pending_.pop_back_val());
  }

  llvm::DenseSet<const Op*> ops;
  llvm::DenseSet<const Value*> values;

 private:
  bool has_effect(const Op& op) {
    if (op.is_pure() || op.is_read() || op.is_allocation() || !op.regions.empty() ||
        op.is(OpKind::Yield) || op.is(OpKind::Shuffle))
      return false;
    if (op.is(OpKind::Hint)) return is_hint(op, Hint::Serial);
    if (op.is(OpKind::Call) || op.is(OpKind::Opaque) || op.is(OpKind::Seed) ||
        op.is(OpKind::Pause) || op.is_collective())
      return true;
    Value* base = base_of(op.operand(0));
    if (base->defined_by(OpKind::VectorData)) base = base_of(base->op->operand(0));
    if (!base->defined_by(OpKind::Local) && !base->defined_by(OpKind::Shared)) return true;
    const auto [entry, is_new] = is_read_.try_emplace(base);
    if (is_new) entry->second = !is_never_read(base);
    return entry->second;
  }

  void need(const Value* value) {
    if (!value->is_constant() && values.insert(value).second) pending_.push_back(value);
  }

  void keep(const Op* op) {
    for (; op && ops.insert(op).second; op = op->parent_op()) {
      const std::size_t always = op->is_loop() ? op->first_carried() : op->operands().size();
      for (const Value* operand : op->operands().take_front(always)) need(operand);
      for (const Op* hint : hints_of(*op)) keep(hint);
      if (op->is(OpKind::While)) need(op->regions[0]->yield()->operand(0));
    }
  }

  void trace(const Value* value) {
    const Op* op = value->op ? value->op : value->argument_of->parent;
    keep(op);
    if (!op || op->regions.empty() || (op->is(OpKind::For) && value == op->body().argument(0)))
      return;
    const std::size_t i = value->index - (op->is(OpKind::For) && !value->op ? 1 : 0);
    need(op->result(i));
    for (const auto& region : op->regions)
      if (!op->is_loop() || region.get() == &op->body()) need(region->yield()->operand(i));
    if (op->is_loop()) need(op->initial(i));
  }

  llvm::SmallVector<const Value*> pending_;
  llvm::DenseMap<const Value*, bool> is_read_;
};

}  // namespace

llvm::DenseSet<const Op*> live_ops(const Program& program,
                                   llvm::function_ref<bool(const Op&)> roots) {
  return Liveness(program, roots).ops;
}

bool remove_dead_code(Program& program) {
  const Liveness live(program, [](const Op&) { return true; });
  const auto is_dead = [&](const Op& op) {
    return !op.is(OpKind::Yield) && !live.ops.contains(&op);
  };
  // Dead values may use one another in circles, so all uses go before any definition does.
  bool changed = false;
  walk(program, [&](Op& op) {
    if (is_dead(op)) {
      op.set_operands({});
      for (const auto& region : op.regions) region->yield()->set_operands({});
      return;
    }
    for (std::size_t i = op.regions.empty() ? 0 : op.results.size(); i-- > 0;) {
      if (live.values.contains(op.result(i))) continue;
      Value* nothing = zero(op.result(i)->type);
      if (op.is_loop()) op.set_operand(op.first_carried() + i, nothing);
      for (const auto& region : op.regions)
        if (!op.is_loop() || region.get() == &op.body()) region->yield()->set_operand(i, nothing);
    }
  });
  rewrite(program, [&](Op& op) {
    if (is_dead(op)) {
      op.erase();
      changed = true;
      return;
    }
    for (std::size_t i = op.regions.empty() ? 0 : op.results.size(); i-- > 0;) {
      if (live.values.contains(op.result(i))) continue;
      changed = true;
      op.erase_yielded(i);
    }
  });
  return changed;
}

}  // namespace adjoin

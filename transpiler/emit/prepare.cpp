#include "transpiler/emit/prepare.h"

#include <llvm/ADT/DenseSet.h>

#include "transpiler/emit/code_text.h"

namespace adjoin {
namespace {

bool is_removable(const Op& op) {
  return op.is_pure() || op.is_read() || op.is(OpKind::Shared) ||
         (op.is(OpKind::Local) && !op.external);
}

/// The values that something with an effect depends on.
class NeededValues {
 public:
  explicit NeededValues(const Function& function) {
    walk(function.body, [&](Op& op) {
      const bool is_test = op.is(OpKind::Yield) && op.parent_op() &&
                           op.parent_op()->is(OpKind::While) &&
                           op.parent != &op.parent_op()->body();
      if (op.strided && op.index == 0) need(op.results.back().get());
      if (op.is(OpKind::For))
        need(op.operands().take_front(2));
      else if (op.is(OpKind::Yield) ? is_test || !op.parent_op()
                                    : !is_removable(op) && !op.is(OpKind::While))
        need(op.operands());
    });
    while (!pending_.empty()) follow(pending_.pop_back_val());
  }

  bool contains(const Value* value) const { return needed_.contains(value); }

 private:
  void need(llvm::ArrayRef<Value*> values) {
    for (Value* value : values)
      if (!value->is_constant() && needed_.insert(value).second) pending_.push_back(value);
  }

  void follow(const Value* value) {
    if (const Op* op = value->op) {
      if (op->is_loop()) return need({op->initial(value->index), op->next(value->index)});
      if (!op->is(OpKind::If)) return need(op->operands());
      for (const auto& region : op->regions) need(region->yield()->operand(value->index));
    } else if (const Op* loop = value->argument_of->parent) {
      const unsigned first = loop->is(OpKind::For) ? 1 : 0;
      if (value->index >= first) need(loop->result(value->index - first));
    }
  }

  llvm::DenseSet<const Value*> needed_;
  llvm::SmallVector<Value*> pending_;
};

/// Returns whether a branch or a loop went, which may leave its operands unused.
bool remove_unused_values(Function& function) {
  const NeededValues needed(function);
  // Unused values may use one another in a cycle, so all of their uses go first.
  walk(function.body, [&](Op& op) {
    for (std::size_t i = 0; i < op.operands().size(); ++i)
      if (!op.operand(i)->is_constant() && !needed.contains(op.operand(i)))
        op.set_operand(i, zero(op.operand(i)->type));
  });
  bool removed_control = false;
  rewrite(function.body, [&](Op& op) {
    if (is_removable(op)) {
      if (op.results.empty() || !needed.contains(op.result())) op.erase();
      return;
    }
    if (op.regions.empty() || op.is(OpKind::Launch)) return;
    for (std::size_t i = op.results.size(); i-- > 0;) {
      if (!needed.contains(op.result(i))) op.erase_yielded(i);
    }
    if (!op.is(OpKind::While) && op.results.empty() && op.regions[0]->empty() &&
        op.body().empty()) {
      op.erase();
      removed_control = true;
    }
  });
  return removed_control;
}

bool is_destructor(const Op* op) {
  return op->is(OpKind::Opaque) && op->external->destructor != External::Destructor::No;
}

Op* first_user(const Op& local) {
  llvm::DenseSet<const Op*> users;
  for (const Op* user : local.result()->users) users.insert(local.parent->ancestor_of(user));
  Op* op = local.following();
  while (!op->is(OpKind::Yield) && !users.contains(op)) op = op->following();
  return op;
}

bool is_last_effect(const Op* op) {
  do op = op->following();
  while (op->is_pure());
  return op->is(OpKind::Yield);
}

/// Leaves the destruction of `local` to the end of its scope, if that makes no difference.
bool destroy_implicitly(const Op& local) {
  llvm::SmallVector<Op*> guards;
  llvm::SmallVector<Op*> destructors;
  bool is_returned = false;
  for (Op* user : local.result()->users) {
    if (user->is(OpKind::Guard) || user->is(OpKind::Unguard)) guards.push_back(user);
    if (is_destructor(user)) destructors.push_back(user);
    is_returned |= user->is(OpKind::Yield) && !user->parent_op();
  }
  const Type* type = local.result()->pointee();
  if (guards.empty() && destructors.empty())
    return type->cleans_itself || type->is_opaque() || is_returned;
  if (guards.size() != 2 || destructors.size() != 1) return false;
  Op* destructor = destructors.front();
  if (destructor->parent != local.parent ||
      (destructor->external->destructor == External::Destructor::Prompt &&
       !is_last_effect(destructor)))
    return false;
  for (Op* guard : guards) guard->erase();
  destructor->erase();
  return true;
}

}  // namespace

bool has_guards(const Value* local) {
  return llvm::any_of(local->users, [](const Op* user) {
    return user->is(OpKind::Guard) || user->is(OpKind::Unguard);
  });
}

void prepare(Function& function, Initializers& initializers) {
  while (remove_unused_values(function)) {
  }
  std::vector<const Op*> locals;
  walk(function.body, [&](Op& op) {
    if (op.is(OpKind::Local) && op.operands().empty() && !op.external && op.space == Space::Host)
      locals.push_back(&op);
  });
  for (const Op* local : locals) {
    const Value* object = local->result();
    const Op* first = first_user(*local);
    if (llvm::count(first->operands(), object) != 1) continue;
    const bool is_stored =
        first->is(OpKind::Store) && first->operand(0) == object && !has_guards(object);
    if (is_stored ||
        (constructs(*first) && first->operands().back() == object && destroy_implicitly(*local)))
      initializers[object] = first;
  }
}

}  // namespace adjoin

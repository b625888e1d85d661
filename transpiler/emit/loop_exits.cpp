#include "transpiler/emit/loop_exits.h"

namespace adjoin {

LoopExits::LoopExits(const Function& function, const InliningPlan& plan, const Variables& variables)
    : plan_(plan), variables_(variables) {
  walk(function.body, [&](Op& op) {
    if (!op.is(OpKind::While)) return;
    const auto is_in_condition = [&](const auto& part) {
      return part->is(OpKind::Yield) || plan.is_inlined(part.get());
    };
    if (!llvm::all_of(op.regions[0]->ops, is_in_condition)) return;
    // Only the first test: one before it would have run again after the flag was set.
    if (const auto all = tests(op); !all.empty()) try_flag(op, all.front());
  });
}

llvm::SmallVector<const Value*> LoopExits::tests(const Op& loop) const {
  llvm::SmallVector<const Value*> conjuncts;
  add_conjuncts(loop.regions[0]->yield()->operand(0), conjuncts);
  llvm::erase_if(conjuncts, [&](const Value* test) {
    const Op* negation = plan_.inlined(test, OpKind::Not);
    return negation && is_flag(negation->operand(0));
  });
  return conjuncts;
}

void LoopExits::add_conjuncts(const Value* condition,
                              llvm::SmallVector<const Value*>& conjuncts) const {
  const Op* op = condition->op && plan_.is_inlined(condition->op) ? condition->op : nullptr;
  const Value* second = nullptr;
  if (op && (op->is(OpKind::And) || (op->is(OpKind::Select) && op->operand(2)->is_zero())))
    second = op->operand(1);
  if (op && op->is(OpKind::If) && op->regions[1]->yield()->operand(0)->is_zero())
    second = op->regions[0]->yield()->operand(0);
  if (!second) return conjuncts.push_back(condition);
  add_conjuncts(op->operand(0), conjuncts);
  add_conjuncts(second, conjuncts);
}

void LoopExits::try_flag(const Op& loop, const Value* test) {
  const Op* negation = plan_.inlined(test, OpKind::Not);
  const Value* flag = negation ? negation->operand(0) : nullptr;
  if (!flag || flag->argument_of != loop.regions[0].get() || plan_.uses(flag).size() != 1) return;
  const std::size_t number = flag->index;
  if (!loop.initial(number)->is_zero() || !loop.result(number)->users.empty()) return;
  llvm::SmallVector<const Value*> flags = {flag, loop.result(number), loop.carried(number)};
  if (!collect_setters(loop.body(), number, loop, flags)) return;

  // Nothing else may need their variables.
  const auto is_passed_on = [&](const Value* value) {
    return value == flag || llvm::all_of(value->users, [&](const Op* user) {
             return user->is(OpKind::Yield) &&
                    llvm::all_of(user->parent_op()->results, [&](const auto& result) {
                      return user->operand(result->index) != value ||
                             llvm::is_contained(flags, result.get());
                    });
           });
  };
  for (const Value* value : flags) {
    const auto is_listed = [&](const Value* other) { return llvm::is_contained(flags, other); };
    const bool feeds_test = llvm::any_of(value->users, [](const Op* user) {
      return user->is(OpKind::Yield) &&
             user->operands().size() != user->parent_op()->results.size();
    });
    if (feeds_test || !is_passed_on(value) ||
        !llvm::all_of(variables_.of(value)->values, is_listed))
      return;
  }
  flags_.insert_range(flags);
}

/// Whether leaving the loop where `region` sets its result `number` is as good as carrying on.
bool LoopExits::collect_setters(const Region& region, std::size_t number, const Op& loop,
                                llvm::SmallVector<const Value*>& flags) const {
  const Value* next = region.yield()->operand(number);
  if (next->is_constant() || llvm::is_contained(flags, next))
    return next->is_constant() || !next->op;
  const Op* branch = next->defined_by(OpKind::If);
  if (!branch || plan_.is_expression(branch)) {
    // A computed flag is tested before the other copies, so the loop's results must not need them.
    return llvm::all_of(region.parent->results, [&](const auto& result) {
      return result->index == number ||
             can_skip_copy(region.yield()->operand(result->index), result.get(), loop);
    });
  }
  if (branch->parent != &region || !can_skip_rest(*branch, loop)) return false;
  for (const auto& result : region.parent->results)
    if (result->index != number &&
        !can_skip_copy(region.yield()->operand(result->index), result.get(), loop))
      return false;
  flags.push_back(next);
  return llvm::all_of(branch->regions, [&](const auto& side) {
    return collect_setters(*side, next->index, loop, flags);
  });
}

/// Whether all that follows `after` in its region only prepares the next iteration.
bool LoopExits::can_skip_rest(const Op& after, const Op& loop) const {
  for (const Op* op = after.following(); !op->is(OpKind::Yield); op = op->following()) {
    if (!op->is_pure() && !op->is_read()) return false;
    const Variable* variable = variables_.of(op->result());
    for (const auto& result : loop.results)
      if (!result->users.empty() && variables_.of(result.get()) == variable) return false;
    if (variable && after.parent != &loop.body()) return false;
  }
  return true;
}

bool LoopExits::can_skip_copy(const Value* source, const Value* target, const Op& loop) const {
  if (variables_.of(source) == variables_.of(target)) return true;
  return target->op == &loop && target->users.empty() && !hides_call(source);
}

/// Whether printing `value` calls something that may have an effect.
bool LoopExits::hides_call(const Value* value) const {
  const Op* op = value->op;
  if (!op || !plan_.is_inlined(op)) return false;
  if (!op->is_pure() && !op->is_read() && op->regions.empty()) return true;
  return llvm::any_of(op->operands(), [&](const Value* operand) { return hides_call(operand); });
}

}  // namespace adjoin

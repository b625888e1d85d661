#include "transpiler/ir/builder.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {
namespace {

/// The side of a later branch that alone uses `value`, or null.
Region* only_side_using(const Value* value) {
  Region* side = nullptr;
  for (Op* user : value->users) {
    const Op* branch = value->region()->ancestor_of(user);
    if (!branch->is(OpKind::If) || branch == user) return nullptr;
    Region* here = branch->regions[branch->regions[0]->ancestor_of(user) ? 0 : 1].get();
    if (side && side != here) return nullptr;
    side = here;
  }
  return side;
}

/// Sums and products of finite numbers have finite slopes; quotients and library functions may not.
bool may_have_bad_slope(const Value* value, const Region* region, int depth = 0) {
  const Op* op = value->op;
  if (!op || op->parent != region || !op->is_pure() || !value->type->is_float() || depth > 8)
    return false;
  return op->is(OpKind::Div) || op->is(OpKind::Opaque) ||
         llvm::any_of(op->operands(), [&](const Value* part) {
           return may_have_bad_slope(part, region, depth + 1);
         });
}

void make_branch(Op& select) {
  Op* branch = Builder(&select).make_if(select.operand(0));
  for (std::size_t i = 0; i < 2; ++i)
    branch->regions[i]->yield()->add_operand(select.operand(i + 1));
  select.replace_with(branch->add_result(select.result()->type));
}

bool sink_within(const Region& region, const llvm::DenseSet<const Op*>& active) {
  bool changed = false;
  const std::vector<Op*> ops = region.snapshot();
  for (Op* op : llvm::reverse(ops)) {
    if (!active.contains(op)) continue;
    const auto is_worth_sinking = [&](const Value* value) {
      return may_have_bad_slope(value, &region);
    };
    const auto is_lone = [&](const Value* value) {
      return value->users.size() == 1 && is_worth_sinking(value);
    };
    if (op->is(OpKind::Select) && llvm::any_of(op->operands().drop_front(), is_lone)) {
      make_branch(*op);
    } else if (Region* side =
                   is_worth_sinking(op->result()) ? only_side_using(op->result()) : nullptr) {
      op->move_before(side->front());
      changed = true;
    }
  }
  for (const auto& op : region.ops)
    for (const auto& inner : op->regions) changed |= sink_within(*inner, active);
  return changed;
}

}  // namespace

bool sink_into_branches(Program& program, llvm::function_ref<bool(const Value*)> is_active) {
  llvm::DenseSet<const Op*> active;
  walk(program, [&](Op& op) {
    if (op.is_pure() && op.result()->type->is_float() && is_active(op.result())) active.insert(&op);
  });
  bool changed = false;
  for (const auto& function : program.functions) changed |= sink_within(function->body, active);
  return changed;
}

}  // namespace adjoin

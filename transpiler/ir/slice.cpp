#include "transpiler/ir/slice.h"

namespace adjoin {

void Slice::add(const Op& op) {
  if (!ops_.insert(&op)) return;
  for (Value* operand :
       op.operands().take_front(op.is_loop() ? op.first_carried() : op.operands().size()))
    add(operand);
  if (op.is(OpKind::While)) add(op.regions[0]->yield()->operand(0));
  if (&op != &statement_) add(*op.parent_op());
}

void Slice::add(Value* value) {
  if (value->is_constant() || !values_.insert(value).second) return;
  if (value->op != &statement_ && !defined_inside(value, &statement_)) {
    inputs_.insert(value);
    return;
  }
  const Op& op = value->op ? *value->op : *value->argument_of->parent;
  add(op);
  const bool is_counted = op.is(OpKind::For) && !value->op;
  if (op.regions.empty() || (is_counted && value->index == 0)) return;
  const std::size_t i = value->index - (is_counted ? 1 : 0);
  add(op.body().yield()->operand(i));
  add(op.is_loop() ? op.initial(i) : op.regions[0]->yield()->operand(i));
}

Op* Slice::copy(const Op& op, Cloner& cloner, const Builder& builder) const {
  const auto mapped = [&](llvm::ArrayRef<Value*> values) {
    return Values(llvm::map_range(values, [&](Value* value) {
      return value->is_constant() || values_.contains(value) ? cloner[value] : zero(value->type);
    }));
  };
  Op* twin = builder.make_like(op, mapped(op.operands()));
  if (!op.regions.empty()) twin->index = 0;  // It has no twin in the other sweep.
  for (const auto& result : op.results) cloner.map(result.get(), twin->result(result->index));
  for (const auto& region : op.regions) {
    Region& inside = twin->add_region();
    for (const auto& argument : region->arguments) {
      Value* fresh = inside.add_argument(argument->type);
      fresh->inherit_name(argument.get());
      fresh->linear = argument->linear;
      cloner.map(argument.get(), fresh);
    }
    copy(*region, cloner, builder.at(inside));
    inside.yield()->set_operands(mapped(region->yield()->operands()));
  }
  return twin;
}

void Slice::copy(const Region& region, Cloner& cloner, const Builder& builder) const {
  for (const auto& op : region.ops)
    if (contains(op.get())) copy(*op, cloner, builder);
}

namespace {

/// A hash uses each of its steps twice, so as a tree it has no end.
constexpr int largest_formula = 200;

bool is_same(const Value* a, const Value* b, int& budget) {
  if (a == b) return true;
  return --budget > 0 && a->op && b->op && a->op->is_pure() && !a->op->is(OpKind::Opaque) &&
         a->op->kind == b->op->kind && a->op->index == b->op->index && a->op->text == b->op->text &&
         same_shape(a->type, b->type) &&
         llvm::equal(a->op->operands(), b->op->operands(),
                     [&](const Value* x, const Value* y) { return is_same(x, y, budget); });
}

bool is_outside(const Value* value, const Op& op, const Value* free, int& budget) {
  if (value == free || (value->op != &op && !defined_inside(value, &op))) return true;
  const Op* source = value->op;
  if (--budget <= 0 || !source || !source->is_pure() ||
      ((source->is(OpKind::Div) || source->is(OpKind::Rem)) && !source->operand(1)->is_constant()))
    return false;
  return llvm::all_of(source->operands(),
                      [&](const Value* part) { return is_outside(part, op, free, budget); });
}

}  // namespace

bool is_same_formula(const Value* a, const Value* b) {
  int budget = largest_formula;
  return is_same(a, b, budget);
}

bool is_formula_outside(const Value* value, const Op& op, const Value* free) {
  int budget = largest_formula;
  return is_outside(value, op, free, budget);
}

Value* copy_formula(Value* value, const Op& op, const Builder& builder,
                    std::pair<const Value*, Value*> swap) {
  if (value == swap.first) return swap.second;
  if (!defined_inside(value, &op)) return value;
  Values operands;
  for (Value* part : value->op->operands())
    operands.push_back(copy_formula(part, op, builder, swap));
  return builder.make_like(*value->op, operands)->result();
}

}  // namespace adjoin

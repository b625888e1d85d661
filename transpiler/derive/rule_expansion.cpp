#include "transpiler/derive/rule_expansion.h"

#include "transpiler/derive/split.h"
#include "transpiler/ir/clone.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {

/// The rule with its tangents as plain values, which is the form that `split` can read.
const Function& RuleExpansion::flattened(const Rule& rule) {
  Program& flat = flattened_[&rule];
  if (!flat.functions.empty()) return flat.root();
  import_function(flat, *rule.body);
  for (bool changed = true; changed;) {
    changed = inline_calls(flat, [](const Op&) { return true; });
    for (const auto pass :
         {split_locals, promote_locals, simplify_expressions, simplify_control, remove_dead_code})
      changed |= pass(flat);
  }
  // The rule's own names, such as `r`, mean nothing where it is used.
  walk(flat, [](Op& op) {
    for (const auto& result : op.results) {
      result->name.clear();
      result->declared = false;
    }
  });
  return flat.root();
}

std::pair<Value*, Value*> RuleExpansion::expand(
    Op& call, llvm::function_ref<Value*(const Value*)> tangent_of) {
  const Rule& rule = *call.external->rule;
  if (!rule.body)
    throw InputError(call.location, "the rule for '" + call.external->name + "' has an error");
  const Builder builder(&call);
  // Stand-ins let `split` follow a tangent that is really the constant zero.
  std::vector<std::pair<Op*, Value*>> stand_ins;
  Values arguments;
  for (const auto& [i, operand] : llvm::enumerate(call.operands())) {
    arguments.push_back(operand);
    if (!rule.has_tangent[i]) continue;
    Op* stand_in = builder.make(OpKind::Neg, {zero(operand->type)}, operand->type);
    stand_in->result()->linear = true;
    stand_ins.emplace_back(stand_in, tangent_of(operand));
    arguments.push_back(stand_in->result());
  }
  const Op* last_before = builder.make(OpKind::Neg, {zero(int_type())}, int_type());
  Values results = inline_body(flattened(rule), arguments, builder);
  for (Op* op = last_before->following(); op != &call; op = op->following()) {
    walk(*op, [&](Op& inner) {
      if (inner.callee) inner.callee = &import_function(program_, *inner.callee);
    });
  }
  split(last_before->following(), &call);
  if (results[0]->linear || (!results[1]->linear && !results[1]->is_zero())) {
    throw InputError(
        rule.body->location,
        "a forward rule must be linear in its tangents, and its value must not depend on them",
        {{call.location, "the rule is used here"}});
  }
  for (const auto& [stand_in, tangent] : stand_ins) {
    if (results[1] == stand_in->result()) results[1] = tangent;
    stand_in->replace_with(tangent);
  }
  return {results[0], results[1]};
}

}  // namespace adjoin

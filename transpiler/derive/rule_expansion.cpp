#include "transpiler/derive/rule_expansion.h"

#include "transpiler/derive/objects.h"
#include "transpiler/derive/rule_calls.h"
#include "transpiler/derive/shadow_objects.h"

namespace adjoin {

std::pair<Value*, Value*> RuleExpansion::expand(Op& call, llvm::ArrayRef<Derivative> derivatives) {
  Values results = branch_on_nulls(call, llvm::to_vector(derivatives), Builder(&call));
  results.resize(2);
  return {results[0], results[1]};
}

/// A rule need not test its shadows, as there is a copy of it for each set that may be missing.
Values RuleExpansion::branch_on_nulls(const Op& call, llvm::SmallVector<Derivative> derivatives,
                                      const Builder& builder) {
  auto* unsure = llvm::find_if(derivatives, [](const Derivative& derivative) {
    return derivative.may_be_null && !derivative.value->is_constant();
  });
  if (unsure == derivatives.end()) {
    return apply(call,
                 Values(llvm::map_range(derivatives, [](const Derivative& d) { return d.value; })),
                 builder);
  }
  Value* null = zero(unsure->value->type);
  Op* branch = builder.make_if(builder.binary(OpKind::Ne, unsure->value, null));
  unsure->may_be_null = false;
  for (const auto& region : branch->regions) {
    region->yield()->set_operands(branch_on_nulls(call, derivatives, builder.at(*region)));
    unsure->value = null;
  }
  Values results;
  for (const Value* value : branch->body().yield()->operands()) {
    results.push_back(branch->add_result(value->type));
    results.back()->linear = results.size() == 2;
  }
  return results;
}

Values RuleExpansion::apply(const Op& call, Values derivatives, const Builder& builder) {
  const Rule& rule = *call.external->rule;
  if (!request_.is_reverse() || !rule.reverse)
    return write_forward_rule(call, std::move(derivatives), builder);

  const Op* primal = builder.make_like(call, call.operands());
  for (const auto& [i, shadow] : llvm::enumerate(derivatives)) {
    const Type* type = call.external->operand_types[i];
    if (type->is_pointer() && !type->points_to_const && !shadow->is_constant() &&
        passing_of(rule, i) == Parameter::Passing::Reference)
      follow_shape(builder, shadow, call.operand(i));
  }
  const Op* deferred = defer_reverse_rule(call, call.operands(), std::move(derivatives), builder);
  Values results;
  if (!primal->results.empty()) results.push_back(primal->result());
  if (!deferred->results.empty()) results.push_back(deferred->result());
  return results;
}

/// Also puts zeros in place of the missing shadows that the rule cannot do without.
const std::shared_ptr<SpecializedRule>& RuleExpansion::specialize(const Op& call,
                                                                  const Rule::Form& form,
                                                                  Values& derivatives,
                                                                  const Builder& builder) {
  std::vector<bool> is_active;
  for (const Value* derivative : derivatives) is_active.push_back(!derivative->is_constant());
  const Values constants(llvm::map_range(
      call.operands(), [](Value* operand) { return operand->is_constant() ? operand : nullptr; }));
  std::shared_ptr<SpecializedRule>& rule =
      specialized_[{&form, is_active, call.external->operand_types, constants}];
  if (!rule)
    rule = std::make_shared<SpecializedRule>(specialize_rule(call, form, is_active, request_));

  for (const auto& [i, operand] : llvm::enumerate(call.operands())) {
    if (!rule->needs_shadow[i] || operand->is_constant()) continue;
    Value* length = argument_length(program_, *call.external->rule, call.operands(), i, builder);
    if (!length) refuse_unknown_length(call, i, "as that has no shadow here");
    derivatives[i] = new_shadow(builder, operand, "zeros", length);
    if (length->is_constant(1)) back_views(builder, derivatives[i], operand);
  }
  return rule;
}

Values RuleExpansion::write_forward_rule(const Op& call, Values derivatives,
                                         const Builder& builder) {
  const SpecializedRule& rule =
      *specialize(call, *call.external->rule->forward, derivatives, builder);
  Values arguments(call.operands());
  for (const int i : rule.shadow_of)
    if (i >= 0) arguments.push_back(derivatives[i]);

  const Op* const last_before = builder.position()->preceding();
  Values results = inline_foreign(program_, rule.code->root(), arguments, builder);
  std::vector<Op*> linear_calls;
  for (Op* op = builder.position()->preceding(); op != last_before; op = op->preceding()) {
    walk(*op, [&](Op& inner) {
      if (inner.is(OpKind::Opaque) && inner.linear && request_.is_reverse())
        linear_calls.push_back(&inner);
    });
  }
  for (Op* linear_call : linear_calls) {
    Value* tangent = defer_transpose(*linear_call);
    if (!linear_call->results.empty()) {
      std::ranges::replace(results, linear_call->result(), tangent);
      linear_call->result()->replace_uses_with(tangent);
    }
    linear_call->erase();
  }
  for (const auto& [i, shadow] : llvm::enumerate(derivatives)) {
    const Type* type = call.external->operand_types[i];
    if (!call.external->rule->in_library && type->is_pointer() && !type->points_to_const &&
        !shadow->is_constant() &&
        passing_of(*call.external->rule, i) == Parameter::Passing::Reference &&
        has_vectors(type->element))
      check_shape(builder, shadow, call.operand(i), "the rule for " + call.external->name);
  }
  return results;
}

/// A function is its own derivative where it is linear, so its reverse rule is its transpose.
Value* RuleExpansion::defer_transpose(Op& call) {
  const External& external = *call.external;
  const auto refuse = [&](const std::string& reason) {
    throw InputError(
        call.location,
        "reverse mode cannot transpose this call of '" + external.name + "': " + reason,
        {{nullptr, "add an ADJOIN_REVERSE_RULE beside the forward rule that makes the call"}});
  };
  if (!external.rule->reverse) refuse("it has neither a body nor a reverse rule");
  Values arguments;
  Values derivatives;
  for (const auto& [i, operand] : llvm::enumerate(call.operands())) {
    if (external.is_derivative[i] && !is_listed(*external.rule->reverse, i))
      refuse("its rule does not list argument " + std::to_string(i + 1));
    arguments.push_back(external.is_derivative[i] ? zero(operand->type) : operand);
    derivatives.push_back(external.is_derivative[i] ? operand : zero(operand->type));
  }
  const Op* op = defer_reverse_rule(call, arguments, derivatives, Builder(&call));
  const Function& rule = op->external->adjoint->code->root();
  for (std::size_t i = 0; i < arguments.size(); ++i)
    if (external.is_derivative[i] && !rule.body.argument(i)->users.empty())
      refuse("it is not linear in argument " + std::to_string(i + 1));
  if (op->results.size() != call.results.size()) refuse("its rule does not list 'return'");
  return op->results.empty() ? nullptr : op->result();
}

Op* RuleExpansion::defer_reverse_rule(const Op& call, llvm::ArrayRef<Value*> arguments,
                                      Values derivatives, const Builder& builder) {
  const Rule::Form& form = *call.external->rule->reverse;
  auto external = std::make_shared<External>();
  external->adjoint = specialize(call, form, derivatives, builder);
  external->rule = call.external->rule;
  external->name = call.external->name;
  external->header = call.external->header;
  external->reach = External::Reach::Arguments;
  external->throws = false;
  external->follows_call = !call.linear;

  const bool gives_tangent = form.lists_return && !call.results.empty();
  Op* op = builder.make(OpKind::Opaque, {}, gives_tangent ? call.result()->type : nullptr);
  const auto add = [&](Value* operand, bool is_written) {
    op->add_operand(operand);
    const Type* type = operand->type;
    external->operand_types.push_back(type->is_pointer() ? pointer_to(type->element, !is_written)
                                                         : type);
  };
  for (Value* argument : arguments) add(argument, false);
  for (const int i : external->adjoint->shadow_of)
    if (i >= 0) add(derivatives[i], !call.external->operand_types[i]->points_to_const);
  for (const auto& [i, tangent] : llvm::enumerate(derivatives))
    if (is_listed(form, i) && tangent->type->is_real()) add(tangent, false);
  op->external = external;
  op->linear = true;
  if (gives_tangent) op->result()->linear = true;
  return op;
}

}  // namespace adjoin

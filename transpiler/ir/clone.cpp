#include "transpiler/ir/clone.h"

namespace adjoin {

Values Cloner::operator[](llvm::ArrayRef<Value*> values) const {
  Values mapped;
  for (Value* value : values) mapped.push_back((*this)[value]);
  return mapped;
}

Op* Cloner::clone(const Op& op, const Builder& builder) {
  Op* copy = builder.make_like(op, (*this)[op.operands()]);
  if (call_site) {
    Location& location = locations_[op.location.get()];
    if (!location) location = inlined(op.location, call_site);
    copy->location = location;
  }
  for (const auto& result : op.results) map(result.get(), copy->result(result->index));
  for (const auto& region : op.regions) clone_into(*region, copy->add_region());
  return copy;
}

Values Cloner::clone_contents(const Region& region, const Builder& builder) {
  for (const auto& op : region.ops)
    if (!op->is(OpKind::Yield)) clone(*op, builder);
  return (*this)[region.yield()->operands()];
}

void Cloner::clone_into(const Region& from, Region& to) {
  for (const auto& argument : from.arguments) {
    Value* copy = to.add_argument(argument->type);
    copy->inherit_name(argument.get());
    copy->linear = argument->linear;
    map(argument.get(), copy);
  }
  to.yield()->set_operands(clone_contents(from, Builder(to)));
}

Function& import_function(Program& program, Function& function) {
  llvm::DenseMap<const Function*, Function*> copies;
  const std::vector<Function*> originals = reachable_functions(function);
  for (const Function* original : llvm::reverse(originals)) {
    Function& copy = program.add_function(original->name);
    copy.location = original->location;
    copy.parameters = original->parameters;
    copy.comment = original->comment;

    copy.order = original->order;
    copy.used_axes = original->used_axes;
    copy.never_inline = original->never_inline;
    copy.in_library = original->in_library;
    copy.inactive = original->inactive;
    copy.reads_factors = original->reads_factors;
    Cloner().clone_into(original->body, copy.body);
    copies[original] = &copy;
  }
  for (const Function* original : originals) {
    walk(copies[original]->body, [&](Op& op) {
      if (op.callee) op.callee = copies[op.callee];
    });
  }
  return *copies[&function];
}

Values inline_body(const Function& callee, llvm::ArrayRef<Value*> arguments,
                   const Builder& builder) {
  Cloner cloner;
  cloner.call_site = builder.location;
  for (const auto& parameter : callee.body.arguments) {
    Value* argument = arguments[parameter->index];
    cloner.map(parameter.get(), argument);
    if (!callee.in_library && argument->op && argument->name.empty())
      argument->name = parameter->name;
  }
  return cloner.clone_contents(callee.body, builder);
}

}  // namespace adjoin

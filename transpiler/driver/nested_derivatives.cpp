#include "transpiler/driver/nested_derivatives.h"

#include "transpiler/derive/nesting.h"
#include "transpiler/driver/pipeline.h"
#include "transpiler/ir/builder.h"

namespace adjoin {

void NestedDerivatives::complete(const Request& request) { complete(request.primal); }

void NestedDerivatives::complete(const Rule& rule) {
  complete(rule.primal);
  for (const auto* form : {&rule.forward, &rule.reverse})
    if (*form) complete((*form)->body);
}

void NestedDerivatives::complete(Function* function) {
  if (!function || !seen_.insert(function).second) return;
  if (function->request) return define(*function);
  walk(function->body, [&](Op& op) {
    complete(op.callee);
    if (op.external && op.external->rule) complete(*op.external->rule);
  });
}

void NestedDerivatives::define(Function& derivative) {
  const Request& request = *derivative.request;
  if (!request.primal) return;  // It could not be lowered, which has its own error.
  Op& refusal = *derivative.body.front();
  complete(request);
  try {
    Program& program = programs_.emplace_back(differentiate(request, run_, Purpose::Primal));
    make_callable(program, request);
    const Op* call = Builder(&refusal).call(program.root(), refusal.operands());
    if (!call->results.empty()) refusal.result()->replace_uses_with(call->result());
    refusal.erase();
  } catch (const InputError& error) {
    auto external = std::make_shared<External>(*refusal.external);
    external->refusal = "cannot differentiate '" + request.name + "', which has an error";
    external->reasons = {error.cause};
    refusal.external = external;
  }
}

}  // namespace adjoin

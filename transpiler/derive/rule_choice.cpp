#include "transpiler/derive/rule_choice.h"

#include "transpiler/ir/clone.h"

namespace adjoin {
namespace {

/// `wants_body` is asked about each call of a function that has both a rule and a body.
bool set_calls(Program& program, llvm::function_ref<bool(Op&)> wants_body) {
  bool changed = false;
  llvm::DenseMap<const Function*, Function*> bodies;
  // Bodies join the program as this goes, and have calls of their own.
  for (std::size_t i = 0; i < program.functions.size(); ++i) {
    walk(program.functions[i]->body, [&](Op& op) {
      Function* primal = op.external && op.external->rule ? op.external->rule->primal : nullptr;
      if (!primal || wants_body(op) == op.is(OpKind::Call)) return;
      changed = true;
      op.linear = false;  // An inner derivative may have called it on tangents.
      op.kind = op.is(OpKind::Call) ? OpKind::Opaque : OpKind::Call;
      if (op.is(OpKind::Call) && !bodies.contains(primal))
        bodies[primal] = &import_function(program, *primal);
      op.callee = op.is(OpKind::Call) ? bodies[primal] : nullptr;
    });
  }
  program.remove_unreachable_functions();
  return changed;
}

}  // namespace

bool choose_rules(Program& program, bool reverse_mode) {
  return set_calls(program,
                   [&](const Op& call) { return !call.external->rule->form_for(reverse_mode); });
}

bool open_unnamed_calls(Program& program) {
  return set_calls(program, [](Op& call) {
    if (!call.external->text.empty()) return call.is(OpKind::Call);
    call.external = nullptr;
    return true;
  });
}

}  // namespace adjoin

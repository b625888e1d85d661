#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Calls `visit(from, to)` wherever `op` hands a value on unchanged: into or out of its regions or
/// its callee, or as a choice of a Select.
inline void for_each_handover(const Op& op, llvm::function_ref<void(Value*, Value*)> visit) {
  if (op.is(OpKind::Select)) {
    visit(op.operand(1), op.result());
    visit(op.operand(2), op.result());
  }
  // A Launch has a callee while it is printed, whose arguments come last.
  if (op.is(OpKind::Call) || (op.is(OpKind::Launch) && op.callee)) {
    const auto& arguments = op.callee->body.arguments;
    for (const auto& argument : arguments)
      visit(op.operands().take_back(arguments.size())[argument->index], argument.get());
  }
  for (std::size_t i = 0; i < op.results.size(); ++i) {
    if (op.is(OpKind::Call)) visit(op.callee->results()[i], op.result(i));
    if (op.is(OpKind::If))
      for (const auto& region : op.regions) visit(region->yield()->operand(i), op.result(i));
    if (!op.is_loop()) continue;
    visit(op.initial(i), op.carried(i));
    visit(op.next(i), op.carried(i));
    visit(op.carried(i), op.result(i));
    if (op.is(OpKind::While)) visit(op.carried(i), op.regions[0]->argument(i));
  }
}

}  // namespace adjoin

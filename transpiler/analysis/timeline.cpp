#include "transpiler/analysis/timeline.h"

namespace adjoin {

Timeline::Timeline(const Program& program) {
  int next = start + 1;
  const auto number = [&](const auto& self, const Region& region) -> void {
    for (const auto& op : region.ops) {
      const int first = next++;
      for (const auto& inner : op->regions) self(self, *inner);
      positions_[op.get()] = {first, next - 1};
    }
  };
  number(number, program.root().body);
  walk(program.root().body, [&](Op& op) {
    if (!op.callee) return;
    const Span call = when(op);
    for (const Function* function : reachable_functions(*op.callee)) {
      Span& span = calls_.try_emplace(function, call).first->second;
      span = {std::min(span.first, call.first), std::max(span.last, call.last)};
    }
  });
}

Timeline::Span Timeline::when(const Op& op, const Region* scope) const {
  if (!positions_.contains(&op)) return calls_.lookup_or(&op.parent->owner(), Span{start, end});
  const Op* outermost = &op;
  for (const Op* outer = &op; outer->parent != scope && outer->parent_op();) {
    outer = outer->parent_op();
    if (outer->is_loop()) outermost = outer;
  }
  return position(*outermost);
}

}  // namespace adjoin

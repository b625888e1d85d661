#include "transpiler/derive/split.h"

#include "transpiler/analysis/data_flow.h"

namespace adjoin {
namespace {

bool is_linear(const Value* value) { return value->linear; }
bool is_tangent(const Value* value) { return value->linear || value->is_zero(); }

bool uses_tangents_linearly(Op& op) {
  if (!op.regions.empty()) {
    bool agrees = true;
    for_each_handover(op,
                      [&](Value* from, Value* to) { agrees &= !to->linear || is_tangent(from); });
    return agrees;
  }
  if (op.is(OpKind::Yield) || llvm::none_of(op.operands(), is_linear)) return true;
  switch (op.kind) {
    case OpKind::Add:
    case OpKind::Sub:
    case OpKind::Neg:
      return llvm::all_of(op.operands(), is_tangent);
    case OpKind::Select:
      return llvm::all_of(op.operands().drop_front(), is_tangent);
    case OpKind::Cast:
      return op.result()->type->is_float();
    case OpKind::Mul:
      if (op.operand(1)->linear) op.set_operands({op.operand(1), op.operand(0)});
      [[fallthrough]];
    case OpKind::Div:
      return !op.operand(1)->linear;
    default:
      return false;
  }
}

}  // namespace

void split(Op* first, const Op* end) {
  const auto for_each_op = [&](llvm::function_ref<void(Op&)> visit) {
    for (Op* op = first; op != end; op = op->following()) walk(*op, visit);
  };
  for (bool changed = true; changed;) {
    changed = false;
    const auto mark = [&](Value* value) { changed |= !std::exchange(value->linear, true); };
    for_each_op([&](Op& op) {
      if (!op.regions.empty()) {
        for_each_handover(op, [&](Value* from, Value* to) {
          if (from->linear) mark(to);
        });
      } else if (op.is_pure() && llvm::any_of(op.operands(), is_linear)) {
        op.linear = true;
        mark(op.result());
      }
    });
  }
  for_each_op([](Op& op) {
    if (!uses_tangents_linearly(op))
      throw InputError(
          op.location, "a forward rule must be linear in its tangents",
          {{nullptr,
            "only add tangents to each other, and multiply or divide them by other values"}});
  });
}

}  // namespace adjoin

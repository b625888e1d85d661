#include "transpiler/review/check_finite.h"

#include "transpiler/ir/device.h"
#include "transpiler/ir/runtime_calls.h"

namespace adjoin {
namespace {

bool computes_derivative(const Op& op) {
  return op.linear && op.kind >= OpKind::Add && op.kind <= OpKind::Div;
}

}  // namespace

bool check_finite(Program& program) {
  if (program.root().target != Target::Host) return false;
  std::vector<Op*> sources;
  const auto collect = [&](const auto& self, const Function& function,
                           std::vector<const Function*>& seen) -> void {
    if (llvm::is_contained(seen, &function)) return;
    seen.push_back(&function);
    walk(function.body, [&](Op& op) {
      if (kernel_of(op)) return;
      if (op.callee && !op.external) self(self, *op.callee, seen);

      // A product may be folded to its slope, which is then stored or added as it is.
      const bool writes = op.is(OpKind::Store) || op.is(OpKind::Accumulate);
      if ((op.linear && writes) || computes_derivative(op)) sources.push_back(&op);
    });
  };
  std::vector<const Function*> seen;
  collect(collect, program.root(), seen);

  for (Op* op : sources) {
    Value* value = op->results.empty() ? op->operand(1) : op->result();
    const bool is_checked = value->op && value->op != op && computes_derivative(*value->op);
    if (value->is_constant() || is_checked) continue;
    Builder builder = Builder(op).at(op->results.empty() ? op : op->following());
    if (!builder.location) builder.location = program.root().location;
    call_runtime(builder, "debug", "check_finite($0, " + quoted_place(builder.location) + ")",
                 value);
  }
  return !sources.empty();
}

}  // namespace adjoin

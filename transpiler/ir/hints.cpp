#include "transpiler/ir/hints.h"

namespace adjoin {

Op* make_hint(const Builder& builder, Hint kind, llvm::ArrayRef<Value*> operands,
              const Type* result) {
  Op* op = builder.make(OpKind::Hint, operands, result);
  op->index = static_cast<std::int64_t>(kind);
  return op;
}

llvm::SmallVector<Op*, 2> hints_of(const Op& loop) {
  llvm::SmallVector<Op*, 2> hints;
  if (!loop.is_loop()) return hints;
  for (const auto& op : loop.body().ops)
    if (describes_loop(*op)) hints.push_back(op.get());
  return hints;
}

Op* hint_of(const Op& loop, Hint kind) {
  for (Op* hint : hints_of(loop))
    if (is_hint(*hint, kind)) return hint;
  return nullptr;
}

Op* loop_around(const Op& op) {
  Op* outer = op.parent_op();
  while (outer && !outer->is_loop()) outer = outer->parent_op();
  return outer;
}

}  // namespace adjoin

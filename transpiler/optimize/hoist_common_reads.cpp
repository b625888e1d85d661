// One read has one adjoint, so what both sides of a branch add to an element is added once.
#include "transpiler/analysis/effects.h"
#include "transpiler/ir/device.h"
#include "transpiler/ir/slice.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {
namespace {

/// The reads that `side` is sure to make, and that would give the same before its branch.
std::vector<Op*> early_reads(const Region& side, const EffectAnalysis& effects) {
  std::vector<Op*> reads;
  Effects before;
  for (const auto& op : side.ops) {
    const Effects own = effects.of(*op);
    if (op->is_read() && !own.reads.intersects(before.writes) &&
        is_formula_outside(op->operand(0), *side.parent))
      reads.push_back(op.get());
    before |= own;
    if (before.throws || before.writes.test(PointsTo::world)) break;
  }
  return reads;
}

bool read_the_same(const Op& a, const Op& b) {
  return a.kind == b.kind && a.unaligned == b.unaligned && a.linear == b.linear &&
         a.result()->type == b.result()->type && is_same_formula(a.operand(0), b.operand(0));
}

}  // namespace

bool hoist_common_reads(Program& program) {
  const EffectAnalysis effects(program);
  std::vector<std::pair<Op*, Op*>> pairs;
  walk(program, [&](Op& branch) {
    if (!branch.is(OpKind::If) || branch.regions[1]->empty() || kernel_of(branch)) return;
    std::vector<Op*> others = early_reads(*branch.regions[1], effects);
    for (Op* read : early_reads(*branch.regions[0], effects)) {
      const auto other =
          llvm::find_if(others, [&](const Op* each) { return read_the_same(*read, *each); });
      if (other == others.end()) continue;
      pairs.emplace_back(read, *other);
      others.erase(other);
    }
  });
  for (const auto& [read, other] : pairs) {
    Op* branch = read->parent_op();
    read->set_operand(0, copy_formula(read->operand(0), *branch, Builder(branch)));
    read->move_before(branch);
    other->replace_with(read->result());
  }
  return !pairs.empty();
}

}  // namespace adjoin

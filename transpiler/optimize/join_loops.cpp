#include "transpiler/analysis/dependence.h"
#include "transpiler/ir/device.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {
namespace {

/// The accesses of a short loop of the backward sweep that works element by element.
std::optional<std::vector<const Op*>> elementwise_accesses(const Op& loop) {
  if (!loop.is(OpKind::For) || !loop.backward || loop.reversed || !loop.results.empty() ||
      kernel_of(loop))
    return std::nullopt;
  std::vector<const Op*> accesses;
  for (const auto& op : loop.body().ops) {
    if (op->is(OpKind::Yield) || (op->is_pure() && !op->is(OpKind::Opaque))) continue;
    const auto stride =
        op->is_access() && !op->atomic ? stride_of(op->operand(0), loop) : std::nullopt;
    if (!stride || (*stride != Polynomial(1) && !(stride->is_zero() && op->is_read())))
      return std::nullopt;
    accesses.push_back(op.get());
  }
  return accesses;
}

/// Whether the two accesses meet only in iterations with the same counter.
bool keep_step(const Op& a, const Op& b) {
  const auto start = [](const Op& access) {
    return element_at(access.operand(0)).index - Polynomial::single(access.parent->argument(0));
  };
  return element_at(a.operand(0)).base == element_at(b.operand(0)).base && start(a) == start(b);
}

/// Only loops that share an element gain from it. Too many arrays would not fit the registers.
bool should_join(const Op& first, const Op& second, const EffectAnalysis& effects) {
  constexpr std::size_t most_accesses = 12;
  const auto earlier = elementwise_accesses(first);
  const auto later = earlier ? elementwise_accesses(second) : std::nullopt;
  if (!later || first.operands() != second.operands() ||
      earlier->size() + later->size() > most_accesses)
    return false;
  bool shares = false;
  for (const Op* a : *earlier) {
    for (const Op* b : *later) {
      if (keep_step(*a, *b))
        shares = true;
      else if (effects.of_itself(*a).conflicts_with(effects.of_itself(*b)))
        return false;
    }
  }
  return shares;
}

}  // namespace

bool join_loops(Program& program) {
  const EffectAnalysis effects(program);
  std::vector<Op*> joined;
  walk(program, [&](Op& loop) {
    if (loop.is(OpKind::For) && (joined.empty() || joined.back()->following() != &loop) &&
        should_join(loop, *loop.following(), effects))
      joined.push_back(&loop);
  });
  for (Op* first : joined) {
    Op* second = first->following();
    second->body().argument(0)->replace_uses_with(first->body().argument(0));
    second->body().move_contents_before(first->body().yield());
    second->erase();
  }
  return !joined.empty();
}

}  // namespace adjoin

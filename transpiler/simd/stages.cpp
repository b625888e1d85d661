// In `for (k...) for (j...) ... x[i * n + j]`, the lanes over `i` would gather the same numbers for
// each `k`. They go through an array of packs instead, which is filled or emptied once.
#include "transpiler/ir/array_name.h"
#include "transpiler/simd/widener.h"

namespace adjoin {
namespace {

constexpr std::int64_t longest_on_stack = 32;

}  // namespace

/// The bound of `inner` may be nonsense if the loop around it does not run.
Value* Widener::stage_length(const Op& inner, const Builder& builder) {
  const Op& outer = *inner.parent_op();
  Value* runs = builder.binary(OpKind::Lt, mapped(outer.operand(0)), mapped(outer.operand(1)));
  return builder.select(runs, mapped(inner.operand(1)), inner.operand(0));
}

void Widener::along_stage(const Op& inner, const Scope& scope,
                          llvm::function_ref<void(const Scope&, Value*)> body) {
  const Builder& builder = scope.builder;
  Op* loop = builder.make_for(inner.operand(0), stage_length(inner, builder), "");
  const Value* counter = inner.body().argument(0);
  set(counter, loop->body().argument(0));
  body({builder.at(loop->body()), scope.mask, scope.branch}, loop->body().argument(0));
  values_.erase(counter);
}

std::vector<const Op*> Widener::open_stages(const Op& outer, const Scope& scope) {
  std::vector<const Op*> additions;
  for (const auto& inner : outer.body().ops) {
    if (!inner->is(OpKind::For) || !inner->operand(0)->is_zero() ||
        defined_inside(inner->operand(1), &outer) || variation_.varies(inner->operand(1)) ||
        suits_jamming(*inner))
      continue;
    for (const auto& op : inner->body().ops) {
      if (!suits_stage(*op)) continue;
      Value* length = mapped(inner->operand(1));
      const Type* pack = pack_of(op->operand(0)->pointee(), widest_);
      const std::string array = name_behind(op->operand(0));
      const std::string name = (array.empty() ? "row" : array) + "_lanes";
      const bool is_short =
          length->is_constant() && length->integer > 0 && length->integer <= longest_on_stack;
      Value* count = is_short ? nullptr : stage_length(*inner, scope.builder);
      Value* local = scope.builder.local(is_short ? array_of(pack, length->integer) : pack, name,
                                         is_short || op->is(OpKind::Accumulate));
      if (!is_short) {
        local->op->add_operand(count);
        local->op->cache = true;
      }
      Value* stage = stages_[op.get()] = is_short ? scope.builder.decay(local) : local;
      if (op->is(OpKind::Accumulate)) {
        additions.push_back(op.get());
        continue;
      }
      along_stage(*inner, scope, [&](const Scope& inside, Value* index) {
        Value* numbers = gather(*op, inside);
        inside.builder.store(inside.builder.offset(stage, index), numbers);
      });
    }
  }
  return additions;
}

bool Widener::suits_stage(const Op& access) const {
  const bool only_reads = access.is(OpKind::Load) && plan_.stable_reads.contains(&access);
  if ((!only_reads && !access.is(OpKind::Accumulate)) || !suits_rows(access) ||
      (only_reads && values_.contains(access.result())))
    return false;
  const Op& inner = *access.parent_op();
  bool is_free = true;
  walk(*inner.parent_op(), [&](Op& op) { is_free &= !plan_.keeps_order(&access, &op); });
  return is_free && is_at_hand(access.operand(0), inner.body().argument(0));
}

bool Widener::uses_stage(const Op& access, const Scope& scope) {
  Value* stage = stages_.lookup(&access);
  if (!stage) return false;
  const Builder& builder = scope.builder;
  Value* element = builder.offset(stage, mapped(access.parent->argument(0)));
  if (access.is(OpKind::Load))
    set(access.result(), builder.load(element));
  else
    builder.make_like(access, {element, mapped(access.operand(1))});
  return true;
}

void Widener::close_stage(const Op& addition, const Scope& scope) {
  along_stage(*addition.parent_op(), scope, [&](const Scope& inside, Value* index) {
    Value* terms = inside.builder.load(inside.builder.offset(stages_.lookup(&addition), index));
    Op* loop = lane_loop(Hint::EachLane, inside);
    Lane lane{inside.builder.at(loop->body()), loop->body().argument(0)};
    Value* pointer = in_lane(addition.operand(0), lane);
    lane.builder.make_like(addition, {pointer, part_of(terms, lane)});
  });
}

}  // namespace adjoin

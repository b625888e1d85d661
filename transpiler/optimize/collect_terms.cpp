// Algebra on tangents and adjoints, which a compiler may not do. It multiplies by nothing new but
// modest constants, so it overflows only where the original all but did.
#include <cmath>
#include <map>

#include "transpiler/ir/builder.h"
#include "transpiler/ir/hints.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {
namespace {

bool is_modest(long double number) {
  return std::fabs(number) >= 1.0L / 64 && std::fabs(number) <= 64;
}

/// A product of a constant and one other value.
struct Multiple {
  Value* value;
  long double factor;
};

std::optional<Multiple> as_multiple(const Value* product) {
  const Op* op = product->defined_by(OpKind::Mul);
  if (!op || op->operand(0)->is_constant() == op->operand(1)->is_constant()) return std::nullopt;
  const std::size_t number = op->operand(0)->is_constant() ? 0 : 1;
  if (!is_modest(op->operand(number)->real)) return std::nullopt;
  return Multiple{op->operand(1 - number), op->operand(number)->real};
}

Value* times(const Builder& builder, Value* value, long double factor) {
  return builder.scale(OpKind::Mul, value, real_constant(value->type, factor), false);
}

bool is_linear(const Op& op, OpKind kind) {
  return op.is(kind) && op.linear && op.result()->type->is_float();
}

/// Whether `value` goes away with `user`.
bool is_part_of(const Value* value, const Op& user) {
  return value->op && value->users.size() == 1 && value->op->parent == user.parent;
}

/// One term of a sum, which is `coefficient` times the product of `factors`.
struct Term {
  Value* value;
  bool is_subtracted;
  long double coefficient = 1;
  Values factors = {};
  int budget = 24;  // Of products to look into.

  void multiply_by(Value* factor) {
    const bool is_shared_derivative = factor->linear && factor->users.size() > 1;
    const Op* op = budget > 0 && !is_shared_derivative ? factor->op : nullptr;
    if (factor->is_constant()) {
      coefficient *= factor->real;
    } else if (op && ((op->is(OpKind::Mul) && !op->strong) || op->is(OpKind::Neg))) {
      if (op->is(OpKind::Neg)) coefficient = -coefficient;
      --budget;
      for (Value* part : op->operands()) multiply_by(part);
    } else {
      factors.insert(llvm::upper_bound(factors, factor), factor);
    }
  }
  long double signed_coefficient() const { return is_subtracted ? -coefficient : coefficient; }
};

bool is_sum(const Op& op) { return is_linear(op, OpKind::Add) || is_linear(op, OpKind::Sub); }

std::vector<Term> terms_of(const Op& sum) {
  constexpr std::size_t most = 16;
  std::vector<Term> terms;
  for (const Op* op = &sum;; op = op->operand(0)->op) {
    terms.insert(terms.begin(), {op->operand(1), op->is(OpKind::Sub)});
    if (terms.size() < most && is_part_of(op->operand(0), *op) && is_sum(*op->operand(0)->op))
      continue;
    terms.insert(terms.begin(), {op->operand(0), false});
    break;
  }
  for (Term& term : terms) term.multiply_by(term.value);
  return terms;
}

/// `0.5 * e + e * 0.5` becomes `e`. Terms that cancel stay, as they may hold a NaN.
Value* add_like_terms(const Op& sum, const Builder& builder) {
  std::vector<Term> terms = terms_of(sum);
  const Term last = terms.back();
  terms.pop_back();
  const auto like = llvm::find_if(terms, [&](const Term& t) { return t.factors == last.factors; });
  if (like == terms.end() || last.factors.empty() || like->value == last.value) return nullptr;
  const long double total = like->signed_coefficient() + last.signed_coefficient();
  // A product that something else uses costs nothing more.
  const Term& kept = last.value->users.size() > 1 ? last : *like;
  const bool is_single = last.factors.size() == 1;
  const long double ratio = is_single ? total : total / kept.coefficient;
  if (!is_modest(ratio)) return nullptr;
  *like = {times(builder, is_single ? last.factors[0] : kept.value, std::fabs(ratio)), ratio < 0};
  Value* result = zero(sum.result()->type);
  for (const Term& term : terms)
    result = builder.linear(term.is_subtracted ? OpKind::Sub : OpKind::Add, {result, term.value},
                            result->type);
  return result;
}

/// `0.5 * (2 * x)` becomes `x`; `d * (0.5 * x) * 2` and `d / (2 * x) * 2` lose both constants.
Value* merge_constants(const Op& product, const Builder& builder) {
  const std::optional<Multiple> outer = as_multiple(product.result());
  if (!outer) return nullptr;
  const bool goes_away = is_part_of(outer->value, product);
  if (const std::optional<Multiple> inner = as_multiple(outer->value)) {
    const long double factor = inner->factor * outer->factor;
    return goes_away || factor == 1 ? times(builder, inner->value, factor) : nullptr;
  }
  const Op* scaled = goes_away ? outer->value->op : nullptr;
  if (!scaled || (!is_linear(*scaled, OpKind::Mul) && !is_linear(*scaled, OpKind::Div)))
    return nullptr;
  const std::optional<Multiple> slope = as_multiple(scaled->operand(1));
  if (!slope || slope->factor != (scaled->is(OpKind::Div) ? outer->factor : 1 / outer->factor))
    return nullptr;
  return builder.scale(scaled->kind, scaled->operand(0), slope->value, scaled->strong);
}

/// `d * (2 * x)` and `d * (2 * y)` become `e * x` and `e * y`, where `e` is `d * 2`. One of them
/// is enough if `d` comes from outside the loop.
bool share_constants(const Region& region) {
  std::map<std::pair<const Value*, long double>, std::vector<Op*>> groups;
  std::vector<std::vector<Op*>*> in_order;
  for (const auto& op : region.ops) {
    if (!is_linear(*op, OpKind::Mul) || op->operand(0)->is_constant() ||
        !is_part_of(op->operand(1), *op))
      continue;
    const std::optional<Multiple> slope = as_multiple(op->operand(1));
    if (!slope) continue;
    const Op* loop = loop_around(*op);
    if (loop && !defined_inside(slope->value, loop)) continue;
    const bool is_outside = loop && !defined_inside(op->operand(0), loop);
    std::vector<Op*>& group = groups[{op->operand(0), slope->factor}];
    group.push_back(op.get());
    if (group.size() == (is_outside ? 1 : 2)) in_order.push_back(&group);
  }
  for (const std::vector<Op*>* group : in_order) {
    Op* first = group->front();
    Value* shared =
        times(Builder(first), first->operand(0), as_multiple(first->operand(1))->factor);
    for (Op* op : *group) op->set_operands({shared, as_multiple(op->operand(1))->value});
  }
  return !in_order.empty();
}

}  // namespace

bool collect_terms(Program& program) {
  bool changed = false;
  rewrite(program, [&](Op& op) {
    Value* simpler = is_sum(op)                   ? add_like_terms(op, Builder(&op))
                     : is_linear(op, OpKind::Mul) ? merge_constants(op, Builder(&op))
                                                  : nullptr;
    if (!simpler) return;
    // A value that already existed keeps the name that it has.
    if (simpler->op && simpler->users.empty()) simpler->inherit_name(op.result());
    op.result()->replace_uses_with(simpler);
    op.erase();
    changed = true;
  });
  if (changed) return true;
  walk(program, [&](Op& op) {
    if (op.is(OpKind::Yield)) changed |= share_constants(*op.parent);
  });
  return changed;
}

}  // namespace adjoin

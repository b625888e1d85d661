#include "transpiler/simd/ties.h"

#include <llvm/ADT/SetVector.h>

#include "transpiler/analysis/dependence.h"

namespace adjoin {
namespace {

using Parts = llvm::SetVector<const Value*>;

/// Adds all that `parts` are computed from, short of memory and of other iterations.
void add_sources(Parts& parts) {
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Op* op = parts[i]->op;
    if (op && op->is_pure()) parts.insert_range(op->operands());
    for (std::size_t side = 0; op && op->is(OpKind::If) && side < 2; ++side)
      parts.insert(op->regions[side]->yield()->operand(parts[i]->index));
  }
}

bool has_source(const Value* value, llvm::function_ref<bool(const Value*)> test) {
  Parts parts;
  parts.insert(value);
  add_sources(parts);
  return llvm::any_of(parts, test);
}

bool compares_variables(const Op& op) {
  return op.operands().size() == 2 && !op.operand(0)->is_constant() &&
         !op.operand(1)->is_constant();
}

bool is_equality(const Op& op) { return op.is(OpKind::Eq) || op.is(OpKind::Ne); }

/// Whether the last bit of an operand may change much more than the last bit of the result.
bool is_sensitive(const Op& op) {
  if (!op.is_pure() || op.operands().empty() || !op.operand(0)->type->is_float()) return false;
  if (op.is(OpKind::Cast)) return op.result()->type->is_int();
  // The slope of `fabs` tests for zero, which lanes give when scalar code does.
  if (is_equality(op)) return !op.operand(1)->is_zero();
  const std::string name = op.external ? op.external->name : "";
  if (op.is_comparison() || name == "fmax" || name == "fmin") return compares_variables(op);
  return llvm::is_contained({"floor", "ceil", "trunc", "fmod", "modf"}, name);
}

}  // namespace

std::set<std::string> find_compared_functions(const Program& program) {
  Parts parts;
  walk(program, [&](Op& op) {
    if (is_sensitive(op)) parts.insert_range(op.operands());
  });
  add_sources(parts);
  std::set<std::string> names;
  for (const Value* part : parts)
    if (part->op && part->op->is_pure() && part->op->external)
      names.insert(part->op->external->name);
  // These are exact in either form.
  for (const char* name : {"sqrt", "fabs", "abs", "fmax", "fmin", "copysign"}) names.erase(name);
  return names;
}

bool may_break_tie(const Op& loop) {
  const auto is_own_sum = [&](const Value* value) {
    return value->type->is_float() && defined_inside(value, &loop) &&
           (value->defined_by(OpKind::Add) || value->defined_by(OpKind::Sub));
  };
  const auto is_chosen_earlier = [&](const Value* value) {
    const Op* op = value->op;
    return op && op->is_loop() && !encloses(&loop, op) && !is_sum(*op, value->index);
  };
  bool found = false;
  walk(loop.body(), [&](Op& op) {
    if (found || !op.is_comparison() || !op.operand(0)->type->is_float() || !compares_variables(op))
      return;
    for (std::size_t i = 0; i < 2; ++i)
      found |= has_source(op.operand(i), is_own_sum) &&
               (is_equality(op) || has_source(op.operand(1 - i), is_chosen_earlier));
  });
  return found;
}

}  // namespace adjoin

#include "transpiler/derive/nesting.h"

#include "transpiler/analysis/points_to.h"
#include "transpiler/derive/taped_vectors.h"

namespace adjoin {

void make_callable(Program& program, const Request& request) {
  Function& root = program.root();
  if (!request.returns_result || request.result_type->is_scalar()) return;
  Value* local = root.results()[0];
  root.body.yield()->set_operands({});
  local->replace_uses_with(
      root.add_parameter(local->type, "result", {Parameter::Passing::Reference, root.location}));
  local->op->erase();
}

bool forget_sweeps(Program& program) {
  bool changed = false;
  rewrite(program, [&](Op& op) {
    op.cache |= op.kept && !op.counts().empty();
    for (bool* flag : {&op.shadow, &op.kept, &op.backward, &op.independent, &op.simd, &op.refilled})
      changed |= std::exchange(*flag, false);
    if (!op.is_pure()) changed |= std::exchange(op.linear, false);
    changed |= expand_taped_vector(op);
  });
  return changed;
}

bool forget_tangents(Program& program) {
  bool changed = false;
  const auto forget = [&](const auto& values) {
    for (const auto& value : values) changed |= std::exchange(value->linear, false);
  };
  for (const auto& function : program.functions) forget(function->body.arguments);
  walk(program, [&](Op& op) {
    changed |= std::exchange(op.linear, false);
    forget(op.results);
    for (const auto& region : op.regions) forget(region->arguments);
  });
  return changed;
}

bool drop_needless_checks(Program& program) {
  std::vector<Op*> checks;
  walk(program, [&](Op& op) {
    if (op.external && op.external->only_checks_overlap) checks.push_back(&op);
  });
  if (checks.empty()) return false;
  const PointsTo memory(program);
  std::erase_if(checks, [&](const Op* check) {
    PlaceSet seen;
    return llvm::any_of(check->operands(), [&](const Value* operand) {
      const PlaceSet places = memory.accessed(operand);
      const bool overlaps = places.intersects(seen);
      seen |= places;
      return overlaps;
    });
  });
  for (Op* check : checks) check->erase();
  return !checks.empty();
}

}  // namespace adjoin

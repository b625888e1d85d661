#include "transpiler/threads/sharing.h"

#include <llvm/ADT/SetVector.h>

#include <set>

#include "transpiler/analysis/data_flow.h"

namespace adjoin {
namespace {

llvm::SetVector<Function*> callees_of(const Op& loop) {
  llvm::SetVector<Function*> callees;
  walk(loop.body(), [&](Op& op) {
    if (op.is(OpKind::Call)) callees.insert_range(reachable_functions(*op.callee));
  });
  return callees;
}

/// Whether `id` is a variable or a member of one, and so is at one address.
bool is_one_variable(unsigned id, const PointsTo& memory) {
  for (; memory[id].parent >= 0; id = memory[id].parent)
    if (memory[id].is_array) return false;
  const Value* owner = memory[id].owner;
  if (!owner || !memory.targets(owner).test(id) || owner->pointee()->is_array()) return false;
  if (owner->op)
    return owner->op->is(OpKind::Global) ||
           (owner->op->is(OpKind::Local) && owner->op->counts().empty());
  return owner->argument_of->function->parameters[owner->index].passing !=
         Parameter::Passing::Value;
}

}  // namespace

std::vector<Op*> parallel_loops(const Program& program) {
  std::vector<Op*> loops;
  walk(program, [&](Op& op) {
    if (hint_of(op, Hint::Parallel)) loops.push_back(&op);
  });
  return loops;
}

void walk_with_callees(const Op& loop, llvm::function_ref<void(Op&)> visit) {
  walk(loop.body(), visit);
  for (const Function* callee : callees_of(loop)) walk(callee->body, visit);
}

PlaceSet shared_among(const PlaceSet& places, const Op& loop, const PointsTo& memory) {
  PlaceSet shared;
  for (const unsigned id : places) {
    const Value* owner = memory[id].owner;
    const bool is_own =
        memory[id].origin == Place::Origin::Allocation &&
        (defined_inside(owner, &loop) ||
         (owner->op->is(OpKind::Local) && callees_of(loop).contains(&owner->region()->owner())));
    if (!is_own && id != PointsTo::world) shared.set(id);
  }
  return shared;
}

bool writes_one_variable(const Op& loop, const EffectAnalysis& effects) {
  const PointsTo& memory = effects.points_to();
  bool found = false;
  walk_with_callees(loop, [&](Op& op) {
    if (op.callee || op.atomic || !op.regions.empty()) return;
    PlaceSet written = effects.of_itself(op).writes;
    // The primal's own calls share the globals that they may write, just as these do.
    if (op.external && op.external->reach == External::Reach::Anything) {
      written.clear();
      for (const auto& [operand, type] : llvm::zip(op.operands(), op.external->operand_types))
        written |= memory.writable(operand, type);
    }
    for (const unsigned id : shared_among(written, loop, memory))
      found |= memory[id].type != tape_type() && is_one_variable(id, memory);
    const bool writes = op.is(OpKind::Store) || op.is(OpKind::Accumulate);
    found |= writes && encloses(&loop, &op) && !defined_inside(op.operand(0), &loop);
  });
  return found;
}

llvm::DenseSet<const Value*> interior_pointers(const Program& program, const PointsTo& memory) {
  llvm::DenseSet<const Value*> interior;
  PlaceSet holders;
  std::set<Channel> channels;
  for (const auto& argument : program.root().body.arguments)
    if (program.root().parameters[argument->index].overlap_group >= 0)
      interior.insert(argument.get());
  for (unsigned id = 0; id < memory.size(); ++id)
    if (memory[id].origin != Place::Origin::Allocation) holders.set(id);
  const auto size = [&] { return interior.size() + holders.count() + channels.size(); };
  for (std::size_t before = SIZE_MAX; std::exchange(before, size()) != size();) {
    walk(program, [&](Op& op) {
      for_each_handover(op, [&](Value* from, Value* to) {
        if (interior.contains(from)) interior.insert(to);
      });
      if (op.is(OpKind::Copy) || (op.is(OpKind::Store) && interior.contains(op.operand(1))))
        holders |= memory.accessed(op.operand(0));
      if (op.is(OpKind::Push) && interior.contains(op.operand(1))) channels.insert(channel_of(op));
      if (op.results.empty() || !op.result()->type->is_pointer()) return;
      if (op.is(OpKind::Offset) || op.is(OpKind::Opaque) || op.is(OpKind::Cast) ||
          (op.is(OpKind::Field) && !op.result()->pointee()->is_array()) ||
          ((op.is(OpKind::Decay) || op.is(OpKind::Field)) && interior.contains(op.operand(0))) ||
          (op.is(OpKind::Load) && memory.accessed(op.operand(0)).intersects(holders)) ||
          (op.is(OpKind::Pop) && channels.contains(channel_of(op))))
        interior.insert(op.result());
    });
  }
  return interior;
}

}  // namespace adjoin

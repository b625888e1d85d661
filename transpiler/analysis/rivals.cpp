#include "transpiler/analysis/rivals.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/MapVector.h>

namespace adjoin {
namespace {

/// Runs through a kernel, remembering the accesses that no barrier has followed yet.
class Phases {
 public:
  Phases(llvm::ArrayRef<Op*> accesses, const PointsTo& memory)
      : accesses_(accesses.begin(), accesses.end()), memory_(memory) {}

  /// Each access, and the loops that have begun another iteration since.
  using Open = std::map<const Op*, std::set<const Op*>>;

  void visit(const Region& region, Open& open) {
    for (const auto& op : region.ops) {
      if (is_block_barrier(*op)) open.clear();
      if (accesses_.contains(op.get())) meet(*op, open);
      if (op->regions.empty()) continue;
      // Threads may be on both sides of a branch at once.
      if (op->is(OpKind::If)) {
        for (const auto& side : op->regions)
          maybe(open, [&](Open& inside) { visit(*side, inside); });
      } else {
        maybe(open, [&](Open& inside) { visit_loop(*op, inside); });
      }
    }
  }

  llvm::EquivalenceClasses<const Op*> classes;
  std::map<const Op*, std::set<const Op*>> crossed;

 private:
  static void maybe(Open& open, llvm::function_ref<void(Open&)> run) {
    Open inside = open;
    run(inside);
    for (const auto& [access, loops] : inside) open[access].insert(loops.begin(), loops.end());
  }

  void visit_loop(const Op& loop, Open& open) {
    for (const auto& region : loop.regions) visit(*region, open);
    Open again = open;
    for (auto& [access, loops] : again) loops.insert(&loop);
    // Without a barrier, a second round would only find that all in the loop meet.
    if (!has_inside(loop, is_block_barrier)) {
      for (const auto& [access, loops] : again)
        if (encloses(&loop, access)) crossed[access].insert(&loop);
      return;
    }
    for (const auto& region : loop.regions) visit(*region, again);
  }

  void meet(const Op& access, Open& open) {
    const PlaceSet places = memory_.accessed(access.operand(0));
    for (const auto& [other, loops] : open) {
      if (!places.intersects(memory_.accessed(other->operand(0)))) continue;
      classes.unionSets(&access, other);
      crossed[&access].insert(loops.begin(), loops.end());
    }
    open[&access];
  }

  llvm::DenseSet<const Op*> accesses_;
  const PointsTo& memory_;
};

}  // namespace

bool points_only_to(const Value* pointer, const PointsTo& memory, bool (*test)(const Place&)) {
  for (const unsigned id : memory.targets(pointer))
    if (!test(memory[id])) return false;
  return true;
}

bool is_shared_memory(const Place& place) {
  return place.owner && place.owner->defined_by(OpKind::Shared);
}

std::vector<Rivals> find_rivals(const Region& kernel, llvm::ArrayRef<Op*> accesses,
                                const PointsTo& memory) {
  const auto is_shared = [&](const Op* op) {
    return points_only_to(op->operand(0), memory, is_shared_memory);
  };
  Phases phases(accesses, memory);
  Phases::Open open;
  phases.visit(kernel, open);
  for (const Op* access : accesses) {
    phases.classes.insert(access);
    if (is_shared(access)) continue;
    const PlaceSet places = memory.accessed(access->operand(0));
    for (const Op* other : accesses)
      if (places.intersects(memory.accessed(other->operand(0))))
        phases.classes.unionSets(access, other);
  }

  llvm::MapVector<const Op*, Rivals> groups;
  for (Op* access : accesses)
    groups[phases.classes.getLeaderValue(access)].accesses.push_back(access);
  std::vector<Rivals> all;
  for (auto& [leader, group] : groups) {
    group.in_shared_memory = llvm::all_of(group.accesses, is_shared);
    for (const Op* op = leader; group.in_shared_memory && op->parent != &kernel;) {
      op = op->parent_op();
      const auto stays_in_step = [&](const Op* access) {
        return encloses(op, access) && !phases.crossed[access].contains(op);
      };
      if (op->is_loop() && llvm::all_of(group.accesses, stays_in_step)) group.in_step.insert(op);
    }
    all.push_back(std::move(group));
  }
  return all;
}

}  // namespace adjoin

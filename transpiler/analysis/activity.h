#pragma once

#include <llvm/ADT/DenseSet.h>

#include <set>

#include "transpiler/analysis/effects.h"
#include "transpiler/analysis/timeline.h"

namespace adjoin {

/// What the root of a program is differentiated with respect to.
struct ActivitySeeds {
  llvm::SmallVector<Value*> listed;   // Inputs and outputs alike.
  llvm::SmallVector<Value*> scratch;  // Have shadows, but are neither.
  bool result = false;
  bool reverse = false;
};

/// Of the types that Adjoin cannot look into, only the tape has a shadow: another tape.
inline bool can_have_shadow(const Type* type) {
  return !without_extents(type)->is_opaque() || type == tape_type();
}

/// Which parts of a program carry a derivative, as a fixed point over loops, calls and memory.
///
/// A value is *varied* if it may depend on an input, *useful* if an output may depend on it, and
/// active if both. A place is varied from its first such store, and useful until its last such
/// load.
class Activity {
 public:
  Activity(const Program& program, const ActivitySeeds& seeds);

  /// A number that has a tangent, or a pointer that has a shadow.
  bool is_active(const Value* value) const;
  /// Whether the derivative has anything to do for an operation that has no regions.
  bool is_active(const Op& op) const;
  /// Whether the shadow of `pointer` may be null, because it may point to constants.
  bool is_nullable(const Value* pointer) const { return nullable_.contains(pointer); }
  /// Whether a pointer in the shadow of this object may be null.
  bool holds_nullable(const Value* object) const {
    return memory_.accessed(object).intersects(holds_nullable_);
  }
  bool is_varied(const Value* value) const;
  const EffectAnalysis& effects() const { return effects_; }

  /// Throws `InputError` at the first active operation that has no derivative.
  void check() const;

 private:
  /// Repeats `step` on every operation until nothing changes.
  void solve(void (Activity::*step)(const Op&), bool backwards);
  void propagate_messages(const Op& op);
  void propagate_varied(const Op& op);
  void find_shadowed_globals();
  void propagate_useful(const Op& op);
  void propagate_demand(const Op& op);
  void demand_for_rule(const Op& call);
  void propagate_nullable(const Op& op);
  bool is_active(const Channel& channel) const;
  void mark(llvm::DenseSet<const Value*>& set, const Value* value);
  void mark_varied(const PlaceSet& places, const Op& op);
  void mark_useful(const PlaceSet& places, int time);
  bool any_varied(const PlaceSet& places, const Op& op) const;
  bool any_useful(const PlaceSet& places, const Op& op) const;
  /// The places whose derivative `op` would spoil by writing them.
  PlaceSet live_derivatives(const PlaceSet& places, const Op& op) const;
  const PlaceSet& globals_seen_by(const Op& call) const;
  /// Whether it is a message, or a call of a function that has one.
  bool communicates(const Op& op) const;
  bool has_varied_input(const Op& op) const;
  Effects floating_effects(const Op& op) const;
  PlaceSet shadow_writes(const Op& op) const;
  PlaceSet copied_into(const Op& op) const;
  PlaceSet accessed(const Op& op, std::size_t operand = 0) const;

  // activity_errors.cpp
  void check(const Op& op) const;
  void check_access(const Op& op) const;
  void check_transfer(const Op& op) const;
  void check_opaque(const Op& op) const;
  void check_entries(const Op& op) const;
  void check_function_objects() const;
  void check_other_ranks(const Op& op) const;
  void check_rule(const Op& call) const;
  [[noreturn]] void refuse_unshadowed(unsigned place, const Op& read) const;

  const Program& program_;
  const ActivitySeeds& seeds_;
  EffectAnalysis effects_;
  const PointsTo& memory_;
  Timeline timeline_;
  std::vector<const Op*> ops_;
  llvm::DenseSet<const Function*> communicating_;
  llvm::DenseSet<const Value*> varied_, useful_, demanded_, nullable_;
  std::set<Channel> varied_channels_, useful_channels_, demanded_channels_, nullable_channels_;
  std::set<std::string> shadowed_globals_;
  PlaceSet behind_globals_;  // What those lead to.
  std::vector<int> varied_from_, useful_until_;
  std::vector<const Op*> varied_by_;
  PlaceSet floating_;        // May hold floating data.
  PlaceSet shadowable_;      // Has a shadow, or can be given one.
  PlaceSet mirrored_;        // Pointers and vectors whose shadows must follow them.
  PlaceSet holds_nullable_;  // Pointers whose shadows may be null.
  std::map<const Function*, PlaceSet> shadow_writes_;
  mutable std::map<const Rule*, PlaceSet> globals_seen_;
  bool changed_ = false;
};

}  // namespace adjoin

#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/EquivalenceClasses.h>

#include <map>
#include <set>

#include "transpiler/derive/lane_types.h"
#include "transpiler/ir/ir.h"

namespace adjoin {

/// Which values of a derivative differ between lanes, and how each such pointer finds its lanes.
///
/// Usually one pointer leads to all of them, side by side. Inside a stacked record, and in memory
/// that is used as bytes, they lie *apart*, and each lane has a pointer of its own. Pointers that
/// meet must agree, so memory that the derivative allocates takes the layout of what it meets.
class LaneLayout {
 public:
  /// `shadows` are the root's. Throws `InputError` if two layouts that the user chose meet.
  /// Leaves an Offset by zero wherever a pointer may change its layout.
  LaneLayout(Program& program, llvm::ArrayRef<Value*> shadows, const LaneTypes& types);

  bool is_batched(const Value* value) const { return batched_.contains(value); }
  bool is_batched(const Channel& channel) const { return channels_.contains(channel); }
  bool is_batched_result(const Function* function, std::size_t i) const {
    return results_.contains({function, i});
  }
  bool is_apart(const Value* pointer) const { return apart_.contains(pointer); }
  bool is_apart(const Channel& channel) const;
  bool is_adjacent(const Value* value) const { return is_batched(value) && !is_apart(value); }

 private:
  void add(const Value* value);
  void add_if_either(const Value* a, const Value* b);
  void propagate(const Op& op);
  void add_crossings(Program& program);
  bool is_one_object(const Value* pointer) const;
  void join(const Value* a, const Value* b);
  void constrain(const Op& op);
  void settle(llvm::ArrayRef<Value*> shadows);

  const LaneTypes& types_;
  llvm::DenseSet<const Value*> batched_, apart_;
  std::set<Channel> channels_;
  std::set<std::pair<const Function*, std::size_t>> results_;
  bool changed_ = false;

  llvm::EquivalenceClasses<const Value*> classes_;
  std::map<Channel, const Value*> popped_;
  std::vector<const Op*> steps_;  // Offsets that may pick one object out of adjacent lanes.
  std::vector<const Value*> stepped_;
  std::vector<std::pair<const Value*, const Op*>> forced_apart_;
};

}  // namespace adjoin

#pragma once

#include "transpiler/emit/variables.h"

namespace adjoin {

/// Finds the While loops whose flag only stands for a `break`:
///   while (!done && c) { if (d) done = true; }   becomes   while (c) { if (d) break; }
class LoopExits {
 public:
  LoopExits(const Function& function, const InliningPlan& plan, const Variables& variables);

  /// Whether this result of a loop or a branch is such a flag, and so is never printed.
  bool is_flag(const Value* value) const { return flags_.contains(value); }
  /// The conditions that must all hold for `loop` to go on, without its flags.
  llvm::SmallVector<const Value*> tests(const Op& loop) const;

 private:
  void add_conjuncts(const Value* condition, llvm::SmallVector<const Value*>& conjuncts) const;
  void try_flag(const Op& loop, const Value* test);
  bool collect_setters(const Region& region, std::size_t number, const Op& loop,
                       llvm::SmallVector<const Value*>& flags) const;
  bool can_skip_rest(const Op& after, const Op& loop) const;
  bool can_skip_copy(const Value* source, const Value* target, const Op& loop) const;
  bool hides_call(const Value* value) const;

  const InliningPlan& plan_;
  const Variables& variables_;
  llvm::DenseSet<const Value*> flags_;
};

}  // namespace adjoin

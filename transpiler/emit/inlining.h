#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "transpiler/analysis/effects.h"

namespace adjoin {

/// A statement in which an expression is printed.
struct Site {
  const Op* statement = nullptr;
  bool is_loop_bound = false;  // Evaluated in every iteration of `statement`.
  bool is_uncertain = false;   // May be skipped or repeated, so no effect may move here.
  unsigned depth = 0;          // Within the statement's expression.
};
using Sites = llvm::SmallVector<Site, 2>;

/// Decides which operations are statements, and which are printed inside their users.
class InliningPlan {
 public:
  InliningPlan(const Function& function, const EffectAnalysis& effects);

  bool is_inlined(const Op* op) const { return inlined_.contains(op); }
  /// The operation that is printed in place of `value`, if it is of this kind.
  const Op* inlined(const Value* value, OpKind kind) const;
  /// Whether this If can be written with `?:`, `&&` or `||`.
  bool is_expression(const Op* op) const { return expression_ifs_.contains(op); }
  /// One site for each time that `value` is printed.
  Sites uses(const Value* value) const;
  /// Visits the values with variables that printing `value` mentions.
  void for_each_leaf(const Value* value, llvm::function_ref<void(const Value*)> visit) const;

  /// Points in program order. An operation reads at `begin` and has its results at `end + 1`.
  unsigned begin(const Op* op) const { return spans_.lookup(op).first; }
  unsigned end(const Op* op) const { return spans_.lookup(op).second; }

 private:
  void measure(const Region& region, unsigned& point);
  bool fits_in_expression(const Op& branch) const;
  unsigned size_of(const Value* value) const;
  void plan(const Region& region, const Sites* within_expression);
  bool should_inline(const Op& op, const Sites& sites);
  bool keeps_its_name(const Op& op) const;
  bool is_repeatable(const Op& op, std::size_t copies) const;
  bool read_can_move(const Op& read, const Site& site);
  bool effect_can_move(const Op& op, const Site& site);
  const Effects& effects_of(const Op& op);

  const EffectAnalysis& analysis_;
  std::map<const Op*, Effects> effects_;
  llvm::DenseMap<const Op*, std::pair<unsigned, unsigned>> spans_;
  llvm::DenseMap<const Op*, unsigned> sizes_;  // Of cheap operations, with their cheap operands.
  llvm::DenseMap<const Op*, Sites> sites_;     // Where an operation's operands are printed.
  llvm::DenseSet<const Op*> inlined_;
  llvm::DenseSet<const Op*> expression_ifs_;
};

}  // namespace adjoin

#pragma once

#include "transpiler/ir/clone.h"
#include "transpiler/ir/packs.h"
#include "transpiler/simd/lane_plan.h"
#include "transpiler/simd/variation.h"

namespace adjoin {

/// Writes, before a loop, another that runs its iterations in lanes. The first stays as it is.
///
/// A value that varies has two forms: a pack, and a scalar for one lane. Addresses and indices are
/// computed again in each lane that needs them, which keeps `x[index[i]]` as the user wrote it.
class Widener {
 public:
  Widener(Op& loop, const LanePlan& plan, const LanePlans& plans, const Type* widest)
      : loop_(loop), plan_(plan), plans_(plans), widest_(widest), variation_(loop, plan.buffers) {}

  /// Returns what stands for the loop's results. If it throws an `Obstacle`, what it has written is
  /// left behind.
  Values run(const std::string& mask_name = "lanes");
  /// Whether it did nothing that a compiler's own vectoriser would balk at.
  bool is_routine() const { return is_routine_; }

 private:
  /// Where code goes, and the lanes that it is for. There is always at least one.
  struct Scope {
    Builder builder;
    Value* mask;
    const Region* branch = nullptr;  // The innermost that not all lanes take.
  };
  /// Where the code for one lane goes.
  struct Lane {
    Builder builder;
    Value* number;
    llvm::DenseMap<const Value*, Value*> values{0};
  };
  /// Additions to neighbouring elements, by their distance from the first.
  struct Stencil {
    std::vector<std::pair<std::int64_t, const Op*>> terms;
    Value* object = nullptr;
  };

  // widen_control.cpp
  Value* test_doubts(const Builder& builder) const;
  Values widen_contents(const Region& region, const Scope& scope);
  void widen(const Op& op, const Scope& scope);
  void widen_shared_control(const Op& op, const Scope& scope);
  void widen_branch(const Op& branch, const Scope& scope);
  Values widen_side(const Region& side, Value* condition, Values others, const Scope& scope);

  // widen_values.cpp
  const Type* type_for(const Value* value) const;
  Value* mapped(Value* value);
  Values mapped(llvm::ArrayRef<Value*> values);
  void set(const Value* original, Value* replacement);
  Value* as_pack(Value* value, const Builder& builder) const;
  /// Only a plain number converts to a pack by itself.
  Value* assignable(Value* value, const Builder& builder) const;
  Value* select(Value* mask, Value* here, Value* elsewhere, const Builder& builder) const;
  void widen_expression(const Op& op, const Scope& scope);
  Value* vector_form(const Op& op, const Scope& scope);
  bool is_repeated_in_lanes(const Op& op) const;
  Value* in_lane(Value* value, Lane& lane);
  Value* part_of(Value* pack, const Lane& lane) const;
  Op* copy_in_lane(const Op& op, Lane& lane);
  Op* lane_loop(Hint kind, const Scope& scope) const;
  Value* gather(const Op& op, const Scope& scope);

  // widen_memory.cpp
  const Type* private_type(const Type* type) const;
  void widen_local(const Op& local, const Builder& builder);
  Value* private_address(const Op& op, llvm::ArrayRef<Value*> operands, const Builder& builder);
  std::optional<Values> adjacent(const Op& access, const Scope& scope);
  void widen_load(const Op& load, const Scope& scope);
  void widen_write(const Op& write, const Scope& scope);
  void write_private(const Op& write, const Scope& scope);
  void scatter(const Scope& scope);

  // rows.cpp
  bool suits_rows(const Op& access) const;
  bool is_at_hand(Value* value, const Value* given = nullptr) const;
  bool gather_row(const Op& load, const Scope& scope);
  /// If `write` is part of a row, it takes that row's additions out of `writes`.
  bool scatter_row(const Op& write, std::vector<const Op*>& writes, Lane& lane);

  // stages.cpp
  bool suits_stage(const Op& access) const;
  Value* stage_length(const Op& inner, const Builder& builder);
  void along_stage(const Op& inner, const Scope& scope,
                   llvm::function_ref<void(const Scope&, Value*)> body);
  /// Returns the additions whose stages must be closed after `outer`.
  std::vector<const Op*> open_stages(const Op& outer, const Scope& scope);
  bool uses_stage(const Op& access, const Scope& scope);
  void close_stage(const Op& addition, const Scope& scope);

  // stencils.cpp
  void find_stencils(const Builder& before);
  bool joins_stencil(const Op& write, const Scope& scope);

  // jam.cpp
  bool suits_jamming(const Op& inner) const;
  void jam(const Op& inner, const Scope& scope);
  bool streams_rows(const Op& load);

  Op& loop_;
  const LanePlan& plan_;
  const LanePlans& plans_;
  const Type* widest_;
  Variation variation_;
  Op* wide_ = nullptr;
  llvm::DenseMap<const Value*, Value*> values_;
  std::vector<const Op*> scattered_;  // Writes that wait, to share one visit of each lane.
  std::vector<Stencil> stencils_;
  llvm::DenseMap<const Op*, Value*> stages_;
  llvm::DenseSet<const Value*> streamed_;      // Arrays whose rows are asked for ahead.
  llvm::DenseMap<const Op*, Value*> fetches_;  // Loads that stand for that; how many rows.
  bool is_routine_ = true;
};

}  // namespace adjoin

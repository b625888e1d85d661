#pragma once

#include <llvm/ADT/DenseMap.h>

#include "transpiler/derive/cache_choice.h"
#include "transpiler/derive/transpose.h"
#include "transpiler/ir/builder.h"

namespace adjoin {

/// Carries values from the forward sweep to the backward one: in a variable outside any loop, in
/// an array indexed by the counters where trip counts are known, and otherwise on the tape.
class CacheStorage {
 public:
  CacheStorage(Program& program, const BackwardFunctions& backward, CacheChoice& choice);

  /// The region of the backward sweep that matches one of the forward sweep.
  const Region& twin_of(const Region& forward) const { return *twins_.lookup(&forward); }
  /// Stores `value`, and returns it as read back in the twin of its region, not after `before`.
  Value* carry(Value* value, Op* before);
  /// The tape that serves `region`.
  Value* tape_for(const Region& region);

 private:
  /// The loops that index an array, outermost first.
  llvm::SmallVector<Op*> dimensions_for(const Value* value) const;
  const Region* scope_without_loops(const Region* region) const;
  Value* carry_in_array(Value* value, llvm::ArrayRef<Op*> nest, const Builder& save,
                        const Builder& restore);
  /// Null if the host cannot tell how often a thread may get to `value`.
  Value* carry_across_launch(Value* value, Op& launch, const Builder& save, const Builder& restore);
  Value* allocate_array(const Value* value, llvm::ArrayRef<Value*> lengths, const Builder& builder);
  Value* carry_on_tape(Value* value);

  Program& program_;
  CacheChoice& choice_;
  llvm::DenseMap<const Region*, const Region*> twins_;
  llvm::DenseMap<const Region*, Value*> tapes_;
  std::int64_t pushes_;
};

}  // namespace adjoin

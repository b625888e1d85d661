// What the source says about a loop. Hints stand first in its body, so they follow it through
// every pass, and into the next level of a nested derivative.
#pragma once

#include "transpiler/ir/builder.h"

namespace adjoin {

enum class Hint : std::uint8_t {
  Checkpoint,  // (states)
  FixedPoint,  // (tolerance)
  /// (tolerance) The adjoint iteration of a fixed point. Its own derivatives need more iterations
  /// than it makes, as well as those that it does.
  Settles,
  /// (threads) Its iterations may run at once. Zero is the default team; `text` has more clauses.
  Parallel,
  Team,  // Its counter is the number of a thread.
  // The rest stand anywhere inside a loop.
  Serial,  // The order in which threads come here matters.
  Again,   // -> Whether a fixed-point loop is being run on, past its end.
  ThreadNumber,
  ThreadCount,
  // These stand first in a loop that is printed as a lambda; see `ir/packs.h`.
  InLanes,   // ([whether it may]) -> the lanes in use. Its counter is that of the first lane.
  EachLane,  // (mask) Its counter is the number of a lane.
  Gather,    // (mask) Likewise, and its result has what each lane yields, or the row there.
};

inline bool is_hint(const Op& op, Hint kind) {
  return op.is(OpKind::Hint) && op.index == static_cast<std::int64_t>(kind);
}
inline bool describes_loop(const Op& op) {
  return op.is(OpKind::Hint) && op.index < static_cast<std::int64_t>(Hint::Serial);
}

Op* make_hint(const Builder& builder, Hint kind, llvm::ArrayRef<Value*> operands = {},
              const Type* result = nullptr);
llvm::SmallVector<Op*, 2> hints_of(const Op& loop);
/// Null if `loop` has none of this kind, or is no loop.
Op* hint_of(const Op& loop, Hint kind);
/// The innermost loop around `op`, or null.
Op* loop_around(const Op& op);

}  // namespace adjoin

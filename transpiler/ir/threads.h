// The operations that parallel loops are made of.
#pragma once

#include "transpiler/ir/hints.h"

namespace adjoin {

/// The `text` of a Parallel hint whose loop must run on one thread after all. It keeps the hint,
/// since its tape is divided as its twin's is.
constexpr std::string_view on_one_thread = "serial";

/// The `text` of one whose loop may use what was a thread's own buffer, and so needs a proof.
constexpr std::string_view if_proven = "unproven";

/// Makes an Accumulate safe against those of other threads on the host.
void share_addition(Op& accumulate);
bool is_shared_addition(const Op& op);

/// The size of a team, for a request of `threads` or of 0.
Value* count_team(const Builder& builder, Value* threads);
/// The bounds of part number `part` of [low, high), cut into `parts` of at least `least` each.
std::pair<Value*, Value*> share_of(const Builder& builder, Value* low, Value* high, Value* part,
                                   Value* parts, std::int64_t least = 1);

}  // namespace adjoin

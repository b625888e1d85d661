// ADJOIN_CHECKPOINT and ADJOIN_FIXED_POINT.
#pragma once

#include "transpiler/derive/entry.h"

namespace adjoin {

/// Inlines what a replay must see: the calls that lead to a hinted loop, and those in it that carry
/// a derivative or have an effect. Takes one level at a time.
bool open_hinted_loops(Program& program, const Entry& entry);

/// Rewrites each hinted loop that has a derivative. Expects: `linearize`. In reverse mode it leaves
/// `deferred` code, which only `transpose` may see.
bool replay_hinted_loops(Program& program, const Entry& entry);

/// Removes what only a further derivative could use.
bool drop_hints(Program& program);

void checkpoint(Program& program, const Entry& entry, Op& loop);
void iterate_derivative(Program& program, const Entry& entry, Op& loop);

}  // namespace adjoin

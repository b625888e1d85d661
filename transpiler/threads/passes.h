// OpenMP's loops, from the hints that lowering leaves to the pragmas of the output.
#pragma once

#include "transpiler/ir/request.h"

namespace adjoin {

/// Inlines the calls in a team's loop that ask about their thread. Takes one level at a time.
bool open_team_calls(Program& program);
/// Answers those questions, and drops the hint of each loop in which the order of threads matters.
bool settle_teams(Program& program);

/// Keeps on one thread the loops whose adjoints a library or a rule adds up. Expects: `linearize`.
bool serialize_rule_loops(Program& program);
/// Makes the backward sweep's additions to shared memory atomic.
bool mark_shared_additions(Program& program);

/// Gives each outermost parallel loop its final form, with as few atomics as it can.
bool plan_threads(Program& program);

/// Marks a map's loop as parallel, if it can see that the calls do not meet.
void share_map(Program& program, Op& loop, llvm::ArrayRef<Value*> stacked);

}  // namespace adjoin

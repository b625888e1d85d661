// A call of a function that has a rule is opaque, unless its body is needed after all.
#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Makes each such call opaque if the rule serves this mode, and otherwise a call of the body.
bool choose_rules(Program& program, bool reverse_mode);

/// Calls the body where generated code cannot name the function.
bool open_unnamed_calls(Program& program);

}  // namespace adjoin

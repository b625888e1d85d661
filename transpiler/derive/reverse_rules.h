// A reverse rule runs in the backward sweep, yet sees its arguments as they were at the call.
#pragma once

#include "transpiler/ir/builder.h"

namespace adjoin {

/// Copies what a reverse rule reads, if that is overwritten or freed before the rule runs.
/// Expects: `linearize`, and nothing since.
bool save_rule_inputs(Program& program);

/// The transpose of `op`, which `RuleExpansion` made. Returns the adjoints of its tangents.
Values run_reverse_rule(Program& program, const Op& op, llvm::ArrayRef<Value*> arguments,
                        const Builder& builder);

/// A rule that is not linear stays one operation, for `batch` to repeat. This writes it out.
bool inline_reverse_rules(Program& program);

}  // namespace adjoin

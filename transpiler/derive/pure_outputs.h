#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Whether a reverse rule is to find the result of `call` in its writable argument `i`, as for a
/// pure output, or the value from before. `code` is the rule, specialised, and `shadow` is that
/// argument's. Throws `InputError` if neither the annotation, the function nor the rule tells.
bool is_pure_output(const Op& call, std::size_t i, Program& code, const Value* shadow);

}  // namespace adjoin

#pragma once

#include "transpiler/ir/request.h"

namespace adjoin {

/// Every function that carrying out `request` may use: callees, rules, lengths, and those of the
/// derivatives that it calls.
std::vector<Function*> functions_of(const Request& request);

/// Replaces each type that `request` and those functions mention.
/// Expects: no pass has run on them, and `replace` gives each of its own results back unchanged.
void retype(const Request& request, llvm::function_ref<const Type*(const Type*)> replace);

}  // namespace adjoin

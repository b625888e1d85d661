#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Has the inner loops of a loop in lanes add up several packs at once.
void collect_sums(Op& wide_loop, const Type* widest);

}  // namespace adjoin

#pragma once

#include "transpiler/derive/entry.h"

namespace adjoin {

/// The analyses take arguments and globals to be separate memory. This makes the finished root
/// check that on entry, as far as it cheaply can, and tells the compiler so too.
bool check_arguments(Program& program, const Entry& entry);

}  // namespace adjoin

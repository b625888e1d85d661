#pragma once

#include "transpiler/derive/entry.h"

namespace adjoin {

/// A call through a pointer or a virtual table tests for each target that Adjoin has seen, and ends
/// in the call as it was written. This has that throw instead, wherever it would lose a derivative.
bool close_last_resorts(Program& program, const Entry& entry);

}  // namespace adjoin

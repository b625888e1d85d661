// Checks that a kernel touches only the memory that it may.
#pragma once

namespace executor {

/// Makes each instruction look its array up again. Call it whenever arrays may have gone.
void forget_checked_arrays();

}  // namespace executor

// The host's part of a reverse derivative that launches kernels.
#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Sends each tangent that a kernel takes by value through device memory, whose transpose sums the
/// adjoint over threads. Expects: `linearize`.
bool pass_tangents_in_memory(Program& program);

/// Keeps what the root allocates on the device, once, until the backward sweep has ended. Its
/// kernels can then read that memory again, and need not cache it. Expects: `linearize`.
bool keep_device_memory(Program& program);

/// Removes the Transfers that clear the root's own shadows when nothing will read them again.
bool drop_last_clears(Program& program);

}  // namespace adjoin

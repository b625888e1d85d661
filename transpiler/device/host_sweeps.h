// The host's part of a reverse derivative that launches kernels.
#pragma once

#include "transpiler/ir/request.h"

namespace adjoin {

/// Sends each tangent that a kernel takes by value through device memory, whose transpose sums the
/// adjoint over threads. Expects: `linearize`.
bool pass_tangents_in_memory(Program& program);

/// Keeps what the root allocates on the device, once, until the backward sweep has ended. Its
/// kernels can then read that memory again, and need not cache it. Expects: `linearize`.
bool keep_device_memory(Program& program);

/// Makes the host wait for the device between the sweeps, at the end, and before the backward sweep
/// touches memory that a kernel does too. Expects: `plan_caches`.
bool wait_for_device(Program& program);

/// Removes the Transfers that clear the root's own shadows when nothing will read them again.
bool drop_last_clears(Program& program);

/// A driver seeds its listed parameters on the host, and restores those that change. Throws
/// `InputError` if a kernel uses one of them.
void check_parameters_on_host(const Program& program, const Request& request);

/// Moves the memory that Adjoin has added to where the device can reach it, if it must.
bool place_on_device(Program& program);

}  // namespace adjoin

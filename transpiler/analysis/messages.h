// Which operations involve other MPI ranks.
#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Declares the functions that the models in `rules/mpi.h` call.
constexpr std::string_view mpi_header = "adjoin/mpi.h";

/// The `text` of the Local that holds the buffers of pending receives.
constexpr std::string_view pending_receives = "pending receives";

/// Whether `op` moves floating numbers between ranks. Each rank's derivative counts on the others',
/// so such an operation is always active, and keeps its place among the rest.
bool is_message(const Op& op);

/// The first such operation, or null.
const Op* find_message(const Program& program);

/// Whether `op` calls one of MPI's own functions, outside any inactive function.
bool calls_mpi(const Op& op);

/// Whether it is one of MPI's handles that never lead to the user's memory, as a request does.
bool keeps_no_buffer(const Type* type);

/// The object behind a predefined handle, such as `ompi_mpi_double` for `MPI_DOUBLE`, or nothing.
std::string_view predefined_name(const Value* handle);

}  // namespace adjoin

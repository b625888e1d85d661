// Answers the questions of `rules/mpi_queries.h`, and checks how a program uses MPI.
#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Makes each MPI call on floating numbers a call of `<adjoin/mpi.h>`, on typed pointers.
/// Expects: `stop_inactive_functions` has marked the calls that are to stay MPI's own.
bool bind_messages(Program& program);

/// Leaves every call MPI's own, in code that is run as it is written.
bool keep_messages_plain(Program& program);

/// Derivatives are sent without waiting, so this makes the root wait for them before it returns.
bool finish_messages(Program& program);

/// Throws `InputError` if the primal of a Jacobian or a Hessian has messages.
void refuse_messages_in_matrix(Function& primal);

}  // namespace adjoin

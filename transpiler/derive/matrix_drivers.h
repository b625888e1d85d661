#pragma once

#include "transpiler/ir/request.h"

namespace adjoin {

/// Carries out a request of the driver's own.
using Differentiate = llvm::function_ref<Program(const Request&, Purpose)>;

/// Fills the root of `program`, which has the signature of a Jacobian or a Hessian, with a loop of
/// batched sweeps over one-hot seeds.
void build_matrix_driver(Program& program, const Request& request, Differentiate differentiate);

}  // namespace adjoin

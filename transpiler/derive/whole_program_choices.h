#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Generated code has pointers of its own for lambdas, which the user's code could not call. If the
/// program has any, a call that may be handed one, or hand one back, is never left to the original.
bool open_calls_on_callables(Program& program);

/// Tells the models of Eigen's factorisations whether the factors need derivatives of their own.
/// If they do not, their shadow holds that of the matrix, and a solve uses the implicit formula.
bool answer_factor_queries(Program& program, llvm::ArrayRef<Value*> listed);

}  // namespace adjoin

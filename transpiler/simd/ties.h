// Lanes round differently from scalar code. That is harmless, unless a program computes a number
// twice and needs both to be equal, or needs one to be whole.
#pragma once

#include <set>

#include "transpiler/ir/ir.h"

namespace adjoin {

/// The math functions whose results are compared with a variable, or made whole.
std::set<std::string> find_compared_functions(const Program& program);

/// Whether `loop` computes a sum and tests it for equality, or against what another loop chose.
bool may_break_tie(const Op& loop);

}  // namespace adjoin

#pragma once

#include <string>

#include "transpiler/ir/ir.h"

namespace adjoin {

/// The first way in which `program` is not valid IR, or an empty string.
std::string verify(const Program& program);

}  // namespace adjoin

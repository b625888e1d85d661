#pragma once

#include <string>

#include "transpiler/ir/ir.h"

namespace adjoin {

/// The text form, which `parse_program` reads back.
std::string to_text(const Program& program);

}  // namespace adjoin

#pragma once

#include <deque>
#include <string_view>

#include "transpiler/ir/ir.h"

namespace adjoin {

struct ParsedProgram {
  std::deque<Type> types;  // The named types, which `program` points to.
  Program program;
};

/// Reads what `to_text` prints, and `//` comments. It does not verify the program. Throws
/// `InputError`, whose message starts with `line:column: `, if the text is malformed.
ParsedProgram parse_program(std::string_view text);

}  // namespace adjoin

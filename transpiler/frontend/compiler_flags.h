#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace adjoin {

/// The part of a compiler's command line that matters to parsing. Leaves out inputs, outputs,
/// dependency files, warnings, and the code generation flags that only GCC knows.
llvm::Expected<std::vector<std::string>> flags_for_parsing(const std::vector<std::string>& flags);

}  // namespace adjoin

#pragma once

#include "transpiler/driver/options.h"
#include "transpiler/frontend/parse.h"

namespace adjoin {

/// Gathers what parsing needs: Adjoin's own headers, which lie relative to the executable, and
/// the flags from the compilation database, the command line and their `@file`s.
/// Throws UsageError, or FileError if the input or the installation is missing.
ParseOptions set_up_input(const Options& options, const char* program_name);

}  // namespace adjoin

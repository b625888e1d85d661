#pragma once

#include "transpiler/driver/options.h"
#include "transpiler/frontend/parse.h"

namespace adjoin {

struct Inputs {
  ParseOptions input;
  std::vector<OtherSource> others;
};

/// Gathers what parsing needs: Adjoin's own headers, which lie relative to the executable, and
/// the flags from the compilation database, the command line and their `@file`s.
/// Throws UsageError, or FileError if a source or the installation is missing.
Inputs set_up_inputs(const Options& options, const char* program_name);

}  // namespace adjoin

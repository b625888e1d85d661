#pragma once

#include <optional>
#include <string>
#include <vector>

#include "transpiler/driver/input_setup.h"

namespace adjoin {

struct Transpiled {
  std::string source;
  std::vector<std::string> dependencies;
  std::string explanation, report;  // If they were asked for.
};

/// Writes the derivatives that the input declares. Returns nothing, having printed diagnostics, if
/// the input has an error.
std::optional<Transpiled> transpile(const Inputs& inputs, const Options& options);

}  // namespace adjoin

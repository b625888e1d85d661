#pragma once

#include <optional>
#include <string>
#include <vector>

#include "transpiler/driver/pass_runner.h"
#include "transpiler/frontend/parse.h"

namespace adjoin {

struct Transpiled {
  std::string source;
  std::vector<std::string> dependencies;
};

/// Writes the derivatives that the input declares. `include_path` is how the output names the
/// input. Returns nothing, having printed diagnostics, if the input has an error.
std::optional<Transpiled> transpile(const ParseOptions& input, const std::string& include_path,
                                    const PassOptions& passes);

}  // namespace adjoin

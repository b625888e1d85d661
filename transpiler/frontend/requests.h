#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "transpiler/frontend/parse.h"
#include "transpiler/ir/request.h"
#include "transpiler/ir/surroundings.h"

namespace adjoin {

using Derive = std::function<void(const Request&, const Surroundings&)>;

/// Parses the input and calls `derive` for each derivative that it declares, but on the host's
/// side not for those that run only on the device. If `derive` throws an `InputError`, it is called
/// again with the bodies that `others` can add; the last error is reported at its place.
/// Returns the absolute path of every file that the derivatives depend on, or nothing after an
/// error.
std::optional<std::vector<std::string>> for_each_request(const ParseOptions& options,
                                                         const std::vector<OtherSource>& others,
                                                         const Derive& derive);

}  // namespace adjoin

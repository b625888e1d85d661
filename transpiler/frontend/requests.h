#pragma once

#include <functional>
#include <string>

#include "transpiler/frontend/parse.h"
#include "transpiler/ir/request.h"

namespace adjoin {

/// Parses the input and calls `derive` for each derivative that it declares, but on the host's
/// side not for those that run only on the device. An `InputError` that
/// `derive` throws is reported at its place in the source.
ParseResult for_each_request(const ParseOptions& options,
                             const std::function<void(const Request&)>& derive);

}  // namespace adjoin

#pragma once

#include <functional>
#include <string>

#include "transpiler/frontend/parse.h"
#include "transpiler/ir/request.h"

namespace adjoin {

/// Whether the input has a macro of this name, which generated code must then avoid.
using IsMacro = std::function<bool(const std::string&)>;

/// Parses the input and calls `derive` for each derivative that it declares. An `InputError` that
/// `derive` throws is reported at its place in the source.
ParseResult for_each_request(const ParseOptions& options,
                             const std::function<void(const Request&, const IsMacro&)>& derive);

}  // namespace adjoin

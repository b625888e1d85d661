#pragma once

#include <compare>
#include <functional>
#include <optional>
#include <string>

#include "transpiler/ir/location.h"

namespace adjoin {

/// A place in a file. Unlike a `Location`, it outlives the parse.
struct SourcePlace {
  std::string path;
  unsigned line = 0;
  unsigned column = 0;

  auto operator<=>(const SourcePlace&) const = default;
};

/// Gives nothing for a location that is in no file.
using Locator = std::function<std::optional<SourcePlace>(const Location&)>;

}  // namespace adjoin

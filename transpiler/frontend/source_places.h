#pragma once

#include <map>

#include "transpiler/ir/source_place.h"

namespace adjoin {

/// Where the user wrote `location`, or the macro that it comes from. It puts the text of that file
/// in `texts`. The parse that `location` is from must still be alive.
std::optional<SourcePlace> place_of(const Location& location,
                                    std::map<std::string, std::string>& texts);

}  // namespace adjoin

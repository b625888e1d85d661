// The width at which batched sweeps are timed.
#pragma once

#include <adjoin/lanes.h>

namespace batch {

inline constexpr int width = 8;
using Lanes = adjoin::Lanes<double, width>;

}  // namespace batch

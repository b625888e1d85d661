// What a sample does under --time.
#pragma once

#include <functional>

namespace samples {

/// Prints `primal_ms` and `derivative_ms` as JSON, each the minimum of repeated calls after a
/// warm-up. The calls alternate, so that a busy spell on the machine does not skew their ratio.
void print_times(const std::function<void()>& primal, const std::function<void()>& derivative);

}  // namespace samples

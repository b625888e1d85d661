// What a sample does under --time.
#pragma once

#include <functional>
#include <utility>

namespace samples {

/// The minimum of repeated calls of each, after a warm-up. The calls alternate, so that a busy
/// spell on the machine does not skew their ratio.
std::pair<double, double> least_milliseconds(const std::function<void()>& first,
                                             const std::function<void()>& second);

/// Prints those times as JSON, as `primal_ms` and `derivative_ms`.
void print_times(const std::function<void()>& primal, const std::function<void()>& derivative);

}  // namespace samples

#include "support/timing.h"

#include <algorithm>
#include <chrono>
#include <limits>

#include "support/json.h"

namespace samples {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int least_rounds = 5;
constexpr std::chrono::seconds least_duration(2);

double milliseconds(const std::function<void()>& call) {
  const auto start = Clock::now();
  call();
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

}  // namespace

std::pair<double, double> least_milliseconds(const std::function<void()>& first,
                                             const std::function<void()>& second) {
  first();
  second();

  double first_ms = std::numeric_limits<double>::infinity(), second_ms = first_ms;
  const auto deadline = Clock::now() + least_duration;
  for (int round = 0; round < least_rounds || Clock::now() < deadline; ++round) {
    first_ms = std::min(first_ms, milliseconds(first));
    second_ms = std::min(second_ms, milliseconds(second));
  }
  return {first_ms, second_ms};
}

void print_times(const std::function<void()>& primal, const std::function<void()>& derivative) {
  const auto [primal_ms, derivative_ms] = least_milliseconds(primal, derivative);
  JsonObject().add("primal_ms", primal_ms).add("derivative_ms", derivative_ms).print();
}

}  // namespace samples

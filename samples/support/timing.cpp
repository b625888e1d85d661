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

void print_times(const std::function<void()>& primal, const std::function<void()>& derivative) {
  primal();
  derivative();

  double primal_ms = std::numeric_limits<double>::infinity(), derivative_ms = primal_ms;
  const auto deadline = Clock::now() + least_duration;
  for (int round = 0; round < least_rounds || Clock::now() < deadline; ++round) {
    primal_ms = std::min(primal_ms, milliseconds(primal));
    derivative_ms = std::min(derivative_ms, milliseconds(derivative));
  }
  JsonObject().add("primal_ms", primal_ms).add("derivative_ms", derivative_ms).print();
}

}  // namespace samples

#include "check.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <vector>

namespace benchmarks {
namespace {

struct Evaluation {
  double value;
  std::vector<double> gradient;
};

Evaluation evaluate(const Problem& problem, const Gradient& gradient) {
  Evaluation result{0, std::vector<double>(problem.parameters.size())};
  result.value = gradient(problem.parameters.data(), result.gradient.data());
  return result;
}

/// The tolerance is relative to the largest expected entry. A NaN never agrees.
bool agree(const Problem& problem, const char* what, const std::vector<double>& found,
           const std::vector<double>& expected, double tolerance) {
  double scale = 0;
  for (const double entry : expected) scale = std::max(scale, std::abs(entry));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (std::abs(found[i] - expected[i]) <= tolerance * scale) continue;
    std::fprintf(stderr, "%s: entry %zu of %s is %.17g, expected %.17g\n", problem.name.c_str(), i,
                 what, found[i], expected[i]);
    return false;
  }
  return true;
}

/// Central differences at two step sizes, extrapolated to cancel the error of second order.
std::vector<double> finite_differences(const Problem& problem) {
  constexpr double step = 1e-4;
  std::vector<double> x = problem.parameters, slopes(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto moved = [&](double by) {
      x[i] = problem.parameters[i] + by;
      return problem.primal(x.data());
    };
    const auto central = [&](double h) { return (moved(h) - moved(-h)) / (2 * h); };
    slopes[i] = (4 * central(step / 2) - central(step)) / 3;
    x[i] = problem.parameters[i];
  }
  return slopes;
}

}  // namespace

bool manual_matches_differences(const Problem& problem) {
  return agree(problem, "the manually derived gradient", evaluate(problem, problem.manual).gradient,
               finite_differences(problem), 1e-7);
}

bool adjoin_matches_manual(const Problem& problem) {
  constexpr double tolerance = 1e-10;
  const double value = problem.primal(problem.parameters.data());
  const Evaluation manual = evaluate(problem, problem.manual);
  const Evaluation adjoin = evaluate(problem, problem.adjoin);
  return agree(problem, "the manually derived value", {manual.value}, {value}, tolerance) &&
         agree(problem, "Adjoin's value", {adjoin.value}, {value}, tolerance) &&
         agree(problem, "Adjoin's gradient", adjoin.gradient, manual.gradient, tolerance);
}

bool sacado_matches_manual(const Problem& problem) {
  if (!problem.sacado) return true;
  constexpr double tolerance = 1e-10;
  const Evaluation manual = evaluate(problem, problem.manual);
  const Evaluation sacado = evaluate(problem, problem.sacado);
  return agree(problem, "Sacado's value", {sacado.value}, {manual.value}, tolerance) &&
         agree(problem, "Sacado's gradient", sacado.gradient, manual.gradient, tolerance);
}

bool sweeps_match_manual(const Problem& problem) {
  if (!problem.sweeps) return true;
  constexpr double tolerance = 1e-10;
  const double* x = problem.parameters.data();
  const std::vector<double> gradient = evaluate(problem, problem.manual).gradient;
  const std::size_t count = gradient.size();

  std::vector<batch::Lanes> directions(count), adjoints(count);
  batch::Lanes seeds, tangents;
  for (int lane = 0; lane < batch::width; ++lane) {
    seeds[lane] = lane - 2.5;
    for (std::size_t i = 0; i < count; ++i) directions[i][lane] = std::cos(double(i) * (lane + 1));
  }
  problem.sweeps->batched_forward(x, directions.data(), tangents);
  problem.sweeps->batched_reverse(x, adjoints.data(), seeds);

  std::vector<double> slopes(batch::width), single_tangents(batch::width);
  for (int lane = 0; lane < batch::width; ++lane) {
    std::vector<double> direction(count), unscaled(count);
    for (std::size_t i = 0; i < count; ++i) {
      direction[i] = directions[i][lane];
      slopes[lane] += gradient[i] * direction[i];
      unscaled[i] = adjoints[i][lane] / seeds[lane];
    }
    problem.sweeps->forward(x, direction.data(), single_tangents[lane]);
    if (!agree(problem, "a batched gradient", unscaled, gradient, tolerance)) return false;
  }
  return agree(problem, "the tangents", single_tangents, slopes, tolerance) &&
         agree(problem, "the batched tangents", {tangents.begin(), tangents.end()}, slopes,
               tolerance);
}

}  // namespace benchmarks

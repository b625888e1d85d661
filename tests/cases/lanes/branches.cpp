// Lanes that a branch leaves out must not leak their NaNs, or touch what their index would.
// shows: chosen.log(
// builds: sanitized native narrower
#include <cmath>
#include <vector>

#include "harness.h"

double f(const double* x, int n) {
  const std::vector<double> values(x, x + n);
  std::vector<int> partner(n);
  for (int i = 0; i < n; ++i) partner[i] = i % 3 == 0 ? -1000000000 : (i * 5) % n;
  double total = 0;
  int positives = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    double term = std::exp(values[i]);
    if (values[i] > 0) {
      term *= std::log(values[i]) + std::sqrt(values[i]);
      ++positives;
    } else if (i > 0) {
      term += std::sin(values[i - 1]);
    }
    if (i + 1 < values.size()) term *= std::cos(values[i + 1]);
    if (partner[i] >= 0) {
      const int share = 7 / (int(i) % 3);
      term += values[partner[i]] * values[i] * share;
    }
    total += term;
  }
  return total * positives;
}

const Points points = {{.x = {0.6}},
                       {.x = {-0.6, 0.3}},
                       {.x = {0.6, -0.8, 1.1, 0.2, -0.3, -1.2, 0.9, 0.4}},
                       {.x = {-0.6, -0.8, 1.1, 0.2, -0.3, -1.2, 0.9, 0.4, -0.5, 0.7, 0.3, -0.9,
                              -0.2, 1.3, 0.8, -0.4, 0.5, -0.7, 0.25}}};

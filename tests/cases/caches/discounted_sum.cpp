// A sum is reversed term by term even though its weight is computed after it, by a loop whose own
// adjoint needs the whole sum.
#include <cmath>

#include "harness.h"

double f(const double* x, int n) {
  double sum = 0;
  for (int path = 0; path < n; ++path) {
    double u = x[path];
    for (int t = 0; t < n; ++t) u = std::sin(u) * x[t];
    sum += u;
  }
  // Both of these use the tape, and only the adjoint of the first needs the sum.
  double rate = 0;
  for (int t = 0; t < n && x[t] > -2; ++t) rate += std::exp(x[t]);
  double other = 0;
  for (int t = 0; t < n && x[t] > -3; ++t) other += std::tanh(x[t] * x[0]);
  double weight = 0;
  for (int t = 0; t < n && x[t] > -4; ++t) weight += std::exp(0.5 * x[t]);
  return sum * std::sin(rate) * weight + other;
}

const Points points = {{.x = {0.6, -0.8, 1.1, 0.4}}};

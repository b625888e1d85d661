// Math functions whose arguments a loop does not change, also where they must not be called.
#include <cmath>
#include <vector>

#include "harness.h"

double f(const double* x, int n) {
  const int never = n / 100;
  const std::vector<double> missing(never);
  double u = x[0], step = x[1];
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) u = std::sin(u) * std::sqrt(x[1]) + std::exp(step * x[i]);
    for (int j = 0; j < never; ++j) u *= std::log(-x[1]) + std::exp(missing[0]);
    if (u > -5) u *= std::sqrt(x[2]);
    step *= 0.5;
  }
  return u;
}

const Points points = {{.x = {0.6, 0.8, 0.3}}};

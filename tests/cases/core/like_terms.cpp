// Adjoints with terms that are alike, constants that cancel, and divisors that repeat.
#include <cmath>

#include "harness.h"

constexpr double reach = 2.5;

double f(const double* x, int n) {
  double total = 0;
  for (int i = 0; i + 1 < n; ++i) {
    const double a = x[i], b = x[i + 1], length = std::sqrt(a * a + b * b);
    total += 0.5 * a * a - 3 * b * a * b + a * b - b * a * 0.25;
    total += std::sin(a / length) * (b / length) + 1 / (length + a * (1 / (reach * reach)));
  }
  return total;
}

const Points points = {{.x = {0.6, -0.8, 1.1, 0.4}}};

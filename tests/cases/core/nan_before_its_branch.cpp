// A root and a logarithm are computed before the test that shows them to be of no use.
#include <algorithm>
#include <cmath>

#include "harness.h"

double f(const double* x, int n) {
  const double root = std::sqrt(x[0]);
  double s = x[0] > 0 ? root : x[0];
  for (int i = 0; i < n; ++i) {
    const double term = std::log(x[i]) * std::sqrt(x[i]);
    if (x[i] > 0) s += term;
    s += std::max(0.5, std::sqrt(x[i])) + std::fmax(0.1, std::log(x[i]));
  }
  return s;
}

const Points points = {{.x = {-0.6, 0.8, -1.1}}, {.x = {0.6, 0.8, 1.3}}};

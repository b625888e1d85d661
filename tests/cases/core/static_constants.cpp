// Static constants, some of which are only known at run time.
#include <cmath>
#include <vector>

#include "harness.h"

double f(const double* x, int n) {
  static const double pi = std::acos(-1.0);
  static const double weights[] = {0.5, 1 / pi, 2};
  static const std::vector<int> order = {2, 0, 1};
  double s = 0;
  for (int i = 0; i < n; ++i) s += weights[i] * std::sin(pi * x[order[i]] * s + 1);
  return s;
}

const Points points = {{.x = {0.6, -0.8, 1.1}}};

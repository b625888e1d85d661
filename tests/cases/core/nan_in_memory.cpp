// Roots wait in an array, from which only the valid ones are read.
#include <cmath>
#include <vector>

#include "harness.h"

double f(const double* x, int n) {
  std::vector<double> roots(n);
  for (int i = 0; i < n; ++i) roots[i] = std::sqrt(x[i]);
  double s = 1;
  for (int i = 0; i < n; ++i)
    if (x[i] > 0) s *= roots[i];
  return s;
}

const Points points = {{.x = {-0.6, 0.8, 1.1}}};

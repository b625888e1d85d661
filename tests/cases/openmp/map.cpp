// A map runs its calls on several threads, and so does its derivative.
// link: -fopenmp
#include <cmath>
#include <cstddef>

#include "harness.h"

double response(double t, const double* w, int n) {
  double total = 0;
  for (int j = 0; j < n; ++j) total += std::sin(w[j] * t);
  return total * total;
}
ADJOIN_MAP(response, t, return)
void responses(std::size_t count, const double* t, const double* w, int n, double* result);

double f(const double* x, int n) {
  double y[6];
  responses(6, x, x, n, y);
  return y[0] * y[5] + y[2];
}

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

// A loop that recurses keeps its values on the tape's stack, and the depth is not kept at all.
#include <cmath>

#include "harness.h"

double paths(const double* x, int depth) {
  double sum = x[0];
  for (int i = 0; i < depth; ++i) {
    const double below = paths(x + 1, depth - 1);
    sum += i % 2 == 0 ? std::exp(0.1 * x[i]) * below : std::sin(sum * below);
  }
  return depth > 1 ? sum * paths(x, depth - 2) : sum;
}

double f(const double* x, int n) { return paths(x, n - 1); }

const Points points = {{.x = {0.6, -0.8, 0.3, 0.4}}};

// Loops that look as if their sweeps could be fused or reordered, and must not be.
#include <cmath>

#include "harness.h"

double f(const double* x, int n) {
  double work[4] = {1, 1, 1, 1}, shifted[6] = {}, total = 0;
  for (int i = 0; i < n; ++i) {
    for (int j = i % 2; j < 4; ++j) work[j] = std::sin(x[i] + j);  // work[0] may be an old one
    for (int j = 0; j < 4; ++j) total += work[j] * x[j];
  }
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < 4; ++j) work[j] = x[i] * x[j];  // the last of these is used below
    total += work[i] * work[0];
  }
  for (int i = 0; i < n; ++i) shifted[i + 1] = std::cos(shifted[i]) * x[i];
  for (int i = 0; i < n; ++i) total += 0.1 * total * x[i];
  return total + work[2] + shifted[n];
}

const Points points = {{.x = {0.6, -0.8, 1.1, 0.4}}};

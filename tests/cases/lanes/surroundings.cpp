// The user's macros and operators must not reach into packs, nor unrolling past an array's end.
// shows: in_lanes
// builds: sanitized native
#include <cmath>

#include "harness.h"

#define N 3
#define T 2.0

template <class Shape>
Shape operator*(double factor, const Shape& shape) {
  return shape.scaled(factor);
}

double f(const double* x, int n) {
  double total = 0, corner[N];
  for (int i = 0; i < n; ++i) total += T * std::exp(x[i]);
  for (int i = 0; i < N; ++i) corner[i] = x[i % n];
  const int dimensions = n < N ? n : N;
  for (int i = 0; i < N; ++i)
    if (i + 1 < dimensions) total += corner[i] * corner[i + 1];
  return total;
}

const Points points = {{.x = {0.6, -0.8}}, {.x = {0.6, -0.8, 1.1, 0.2, -0.3}}};

// Short loops over small arrays, which become straight code.
#include <array>
#include <cmath>

#include "harness.h"

using Matrix = std::array<std::array<double, 3>, 3>;

double f(const double* x, int) {
  Matrix m;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) m[i][j] = x[i] * x[3 + j] + (i == j);
  for (int i = 2; i >= 0; --i)
    for (int j = 0; j < i; ++j) m[j][i] = std::sin(m[i][j] + m[j][2]);
  double v[3] = {x[0], 1, x[5]}, product = 1;
  for (std::size_t i = 3; i-- > 0;) {
    if (x[i] > 0)
      for (std::size_t j = 0; j < 3; ++j) v[i] += m[i][j] * x[j];
    else
      v[i] = x[0] / v[(i + 1) % 3];
    product *= v[i];
  }
  return product;
}

const Points points = {{.x = {0.6, -0.8, 1.1, 0.4, 0.9, -0.3}}};

// An unsigned counter steps down by wrapping, or meets a bound that is negative.
#include <cstddef>

#include "harness.h"

double f(const double* x, int n) {
  double s = 1;
  for (int direction = -1; direction <= 1; direction += 2)
    for (std::size_t i = 1; i < static_cast<std::size_t>(n); i += direction) s = s * x[i] + 0.1;
  const long spare = n - 3;
  for (unsigned i = 0; i < spare - 1; ++i) s *= x[i];
  return s;
}

const Points points = {{.x = {0.6, -0.8, 1.1}}, {.x = {0.6, -0.8, 1.1, 0.7, 0.9, 1.2}}};

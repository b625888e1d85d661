#include "wave.h"

#include <adjoin/adjoin.h>

#include <utility>
#include <vector>

namespace wave {

double misfit(const Data& data, const double* speed) {
  const int side = data.side;
  std::vector<double> now(side * side), other(side * side);
  double total = 0;
  for (int t = 0; t < data.steps; ++t) {
    // Leapfrog: `other` holds the previous field, and receives the next.
    for (int i = 1; i < side - 1; ++i)
      for (int j = 1; j < side - 1; ++j) {
        const int at = i * side + j;
        const double laplacian =
            now[at - side] + now[at - 1] + now[at + 1] + now[at + side] - 4 * now[at];
        other[at] = 2 * now[at] - other[at] + speed[at] * speed[at] * laplacian;
      }
    other[side / 2 * side + side / 2] += data.source[t];
    std::swap(now, other);

    for (int j = 1; j < side - 1; ++j) {
      const double residual = now[side + j] - data.observed[t * side + j];
      total += 0.5 * residual * residual;
    }
  }
  return total;
}

ADJOIN_GRADIENT(misfit, speed)
double misfit_grad(const Data& data, const double* speed, double* d_speed);

}  // namespace wave

// The adjoint-state method. Scaled by speed^2, the adjoint field obeys the same wave equation
// backwards in time, with the residuals as its source, so one stencil serves both sweeps.
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "wave.h"

namespace wave {

namespace {

/// One leapfrog step, which also shows `visit` each cell and its Laplacian.
template <class Visit>
void step(int side, const double* speed, std::vector<double>& now, std::vector<double>& other,
          Visit visit) {
  const double* u = now.data();
  double* next = other.data();
  for (int i = 1; i < side - 1; ++i) {
#pragma omp simd
    for (int at = i * side + 1; at < (i + 1) * side - 1; ++at) {
      const double laplacian = u[at - side] + u[at - 1] + u[at + 1] + u[at + side] - 4 * u[at];
      next[at] = 2 * u[at] - next[at] + speed[at] * speed[at] * laplacian;
      visit(at, laplacian);
    }
  }
  std::swap(now, other);
}

}  // namespace

double manual_grad(const Data& data, const double* speed, double* d_speed) {
  const int side = data.side;
  const std::size_t cells = side * side;
  const auto laplacians = std::make_unique_for_overwrite<double[]>(data.steps * cells);
  std::vector<double> now(cells), other(cells), residuals(data.steps * side);

  double total = 0;
  for (int t = 0; t < data.steps; ++t) {
    double* saved = &laplacians[t * cells];
    step(side, speed, now, other, [=](int at, double laplacian) { saved[at] = laplacian; });
    now[side / 2 * side + side / 2] += data.source[t];
#pragma omp simd reduction(+ : total)
    for (int j = 1; j < side - 1; ++j) {
      const double residual = now[side + j] - data.observed[t * side + j];
      residuals[t * side + j] = residual;
      total += 0.5 * residual * residual;
    }
  }

  now.assign(cells, 0);
  other.assign(cells, 0);
  std::vector<double> correlation(cells);
  for (int t = data.steps - 1; t >= 0; --t) {
    for (int j = 1; j < side - 1; ++j)
      now[side + j] += speed[side + j] * speed[side + j] * residuals[t * side + j];
    const double* saved = &laplacians[t * cells];
    const double* adjoint = now.data();
    double* sum = correlation.data();
    step(side, speed, now, other, [=](int at, double) { sum[at] += adjoint[at] * saved[at]; });
  }
  for (std::size_t at = 0; at < cells; ++at) d_speed[at] += 2 * correlation[at] / speed[at];
  return total;
}

}  // namespace wave

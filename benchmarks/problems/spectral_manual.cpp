// The discrete adjoint of the midpoint rule. The two matrices are stacked, with the viscosity and
// the fixed ends folded in, so that a stage is one product in each sweep. Only u and u_x are kept.
#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "kernels.h"
#include "spectral.h"

namespace spectral {

namespace {

/// y = x matrix. Summing rows, eight at a time, needs no reduction and seldom stores y.
void combine_rows(const double* __restrict x, const double* __restrict matrix, double* __restrict y,
                  int rows, int columns) {
  constexpr int block = 8;
  std::fill_n(y, columns, 0.0);
  int i = 0;
  for (; i + block <= rows; i += block) {
    const double* row = matrix + i * columns;
    for (int j = 0; j < columns; ++j) {
      double sum = y[j];
      for (int k = 0; k < block; ++k) sum += x[i + k] * row[k * columns + j];
      y[j] = sum;
    }
  }
  for (; i < rows; ++i) kernels::add_scaled(x[i], matrix + i * columns, y, columns);
}

}  // namespace

double manual_grad(const Data& data, const double* initial, double* d_initial) {
  const int n = data.points, stages = 2 * data.steps;
  std::vector<double> stacked(2 * n * n), transposed(2 * n * n);
  for (int i = 1; i < n - 1; ++i)
    for (int j = 0; j < n; ++j) {
      transposed[2 * n * j + i] = stacked[i * n + j] = data.first[i * n + j];
      transposed[2 * n * j + n + i] = stacked[(n + i) * n + j] =
          data.viscosity * data.second[i * n + j];
    }

  // Each stage has u, then u_x. Its diffusion lands where the next stage's u then replaces it.
  const std::size_t stride = 2 * n;
  const auto history = std::make_unique_for_overwrite<double[]>(stages * stride + n);
  std::copy_n(initial, n, history.get());
  for (int stage = 0; stage < stages; ++stage) {
    const double* start = &history[(stage - stage % 2) * stride];
    const double lead = stage % 2 == 0 ? 0.5 * data.dt : data.dt;
    double *u = &history[stage * stride], *u_x = u + n, *next = u + stride;
    combine_rows(u, transposed.data(), u_x, n, 2 * n);
#pragma omp simd
    for (int i = 0; i < n; ++i) next[i] = start[i] + lead * (next[i] - u[i] * u_x[i]);
  }

  std::vector<double> d_u(n), d_midpoint(n), d_start(n), d_products(2 * n);
  for (int i = 0; i < n; ++i) d_u[i] = history[stages * stride + i] - data.target[i];
  const double total = 0.5 * kernels::dot(d_u.data(), d_u.data(), n);

  const auto pull_back = [&](int stage, double lead, const double* d_next, double* d_stage) {
    const double *u = &history[stage * stride], *u_x = u + n;
    double *d_u_x = d_products.data(), *d_u_t = d_u_x + n;
#pragma omp simd
    for (int i = 0; i < n; ++i) {
      d_u_t[i] = lead * d_next[i];
      d_u_x[i] = -d_u_t[i] * u[i];
    }
    combine_rows(d_products.data(), stacked.data(), d_stage, 2 * n, n);
#pragma omp simd
    for (int i = 0; i < n; ++i) d_stage[i] -= d_u_t[i] * u_x[i];
  };
  for (int t = data.steps - 1; t >= 0; --t) {
    pull_back(2 * t + 1, data.dt, d_u.data(), d_midpoint.data());
    pull_back(2 * t, 0.5 * data.dt, d_midpoint.data(), d_start.data());
    for (int i = 0; i < n; ++i) d_u[i] += d_midpoint[i] + d_start[i];
  }
  for (int i = 0; i < n; ++i) d_initial[i] += d_u[i];
  return total;
}

}  // namespace spectral

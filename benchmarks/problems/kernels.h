// Vectorised building blocks for the manually derived gradients.
#pragma once

namespace kernels {

inline double dot(const double* x, const double* y, int n) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < n; ++i) sum += x[i] * y[i];
  return sum;
}

/// y += a x
inline void add_scaled(double a, const double* __restrict x, double* __restrict y, int n) {
  for (int i = 0; i < n; ++i) y[i] += a * x[i];
}

}  // namespace kernels

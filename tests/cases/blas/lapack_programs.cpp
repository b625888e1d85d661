// Solves as programs make them: in loops, on constants, with the factors read, and after a failure.
// link: lapacke
// builds: sanitized unoptimized
#include <lapacke.h>

#include "harness.h"

/// Implicit steps, each of which reads only the solution.
double stepped(const double* x) {
  double u[2] = {x[0], 1};
  for (int step = 0; step < 3; ++step) {
    double a[4] = {0.25 * u[1], 2 + x[1], 3, x[2] * u[0]};
    lapack_int pivots[2];
    LAPACKE_dgesv(LAPACK_ROW_MAJOR, 2, 1, a, 2, pivots, u, 1);
  }
  return u[0] + 2 * u[1];
}

/// Reads only the factors and the pivots.
double determinant(const double* x) {
  double a[4] = {x[0], 3, x[1] * x[2], 1}, b[2] = {1, 1};
  lapack_int pivots[2];
  LAPACKE_dgesv(LAPACK_COL_MAJOR, 2, 1, a, 2, pivots, b, 2);
  return (pivots[0] == 1 ? 1 : -1) * a[0] * a[3];
}

/// A constant matrix, and then one that is singular wherever x lies.
double with_fallback(const double* x) {
  double a[4] = {1, 3, 2, 1}, singular[4] = {0, 0, x[0], x[1]}, b[2] = {x[1], x[2] * x[0]};
  lapack_int pivots[2];
  LAPACKE_dgesv(LAPACK_COL_MAJOR, 2, 1, a, 2, pivots, b, 2);
  return LAPACKE_dgesv(LAPACK_COL_MAJOR, 2, 1, singular, 2, pivots, b, 2) > 0 ? b[0] * b[1] : 0;
}

/// A Gaussian's negative log-likelihood, with a jitter that grows until the factor exists.
double likelihood(const double* x) {
  std::vector<double> k(4);
  double jitter = 0;
  do {
    k = {x[0] + jitter, 2 + x[1], NAN, x[2] + jitter};
    jitter += 1.5;
  } while (LAPACKE_dpotrf(LAPACK_ROW_MAJOR, 'U', 2, k.data(), 2) > 0);
  double y[2] = {1, -2};
  LAPACKE_dpotrs(LAPACK_ROW_MAJOR, 'U', 2, 1, k.data(), 2, y, 1);
  return 0.5 * (y[0] - 2 * y[1]) + std::log(k[0] * k[3]);
}

double f(const double* x, int) {
  return stepped(x) + determinant(x) + with_fallback(x) + likelihood(x);
}

const Points points = {{{0.5, 0.75, 0.3}}, {{4, -0.5, 1.25}}};

// Fixed-point loops that end, and keep their state, in each of the usual ways.
#include <cmath>
#include <utility>
#include <vector>

#include "harness.h"

double breaks_first(const double* x, int) {
  const double a = x[0], b = x[4];
  double e = 0;
  ADJOIN_FIXED_POINT(1e-13)
  for (int iteration = 0; iteration < 200; ++iteration) {
    const double next = a + b * std::sin(e);
    if (iteration % 4 == 3) {
      if (std::fabs(next - e) < 1e-15) break;
    }
    e = next;
  }
  return e * e;
}

double newton(const double* x, int) {
  const double square = x[2];
  double root = 1;
  bool is_done = false;
  ADJOIN_FIXED_POINT(1e-13)
  while (!is_done) {
    is_done = std::fabs(root * root - square) < 1e-15;
    if (!is_done) root = (root + square / root) / 2;
  }
  return root;
}

// The ends are boundary values, which no iteration changes.
double jacobi(const double* x, int n) {
  const std::vector<double> load(x, x + n);
  std::vector<double> u(n), next(n);
  u[0] = next[0] = x[1];
  u[n - 1] = next[n - 1] = x[3];
  double change = 0;
  ADJOIN_FIXED_POINT(1e-13)
  do {
    change = 0;
    for (int i = 1; i < n - 1; ++i) {
      next[i] = 0.3 * std::sin(u[i - 1] + u[i + 1]) + load[i];
      change += std::fabs(next[i] - u[i]);
    }
    u.swap(next);
  } while (change > 1e-15);
  return u[1] * u[4] + u[0];
}

double traded_pointers(const double* x, int) {
  const double a = x[0], b = x[5];
  double first[2] = {}, second[2] = {};
  double *u = first, *next = second;
  ADJOIN_FIXED_POINT(1e-13)
  for (int iteration = 0; iteration < 61; ++iteration) {
    next[0] = 0.4 * std::cos(a * u[1]);
    next[1] = 0.5 * u[0] * b + a;
    std::swap(u, next);
  }
  return u[0] * u[1];
}

// The residual is zero at the point, so only the second derivative has anything to iterate.
double exact_fit(const double* x, int) {
  const double a = x[4], b = x[3];
  double u = 0;
  ADJOIN_FIXED_POINT(1e-13)
  for (int iteration = 0; iteration < 80; ++iteration) u = a * u + b;
  return (u - 1.8) * (u - 1.8);
}

double implicit_steps(const double* x, int) {
  const double stiffness = x[2];
  double u = x[0];
  ADJOIN_CHECKPOINT(2)
  for (int step = 0; step < 5; ++step) {
    const double old = u;
    ADJOIN_FIXED_POINT(1e-13)
    for (int iteration = 0; iteration < 30; ++iteration) u = old - 0.1 * stiffness * std::sin(u);
  }
  return u;
}

double f(const double* x, int n) {
  return breaks_first(x, n) + newton(x, n) + jacobi(x, n) + traded_pointers(x, n) +
         exact_fit(x, n) + implicit_steps(x, n);
}

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

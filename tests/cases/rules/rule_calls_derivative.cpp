// The implicit function theorem: a solver's rule calls a derivative of the residual.
#include <cmath>

#include "harness.h"

double residual(double y, double a) { return y * y * y + y - a * a; }

ADJOIN_FORWARD(residual, y, a, return)
void residual_forward(double y, double ty, double a, double ta, double& t);

double solve(double a) {
  double low = -10, high = 10;
  for (int i = 0; i < 70; ++i) (residual((low + high) / 2, a) > 0 ? high : low) = (low + high) / 2;
  return low;
}

ADJOIN_FORWARD_RULE(solve, a, return)
double solve_tangent(double a, double ta, double& t) {
  const double y = solve(a);
  double by_y = 0, by_a = 0;
  residual_forward(y, 1, a, 0, by_y);
  residual_forward(y, 0, a, ta, by_a);
  t = -by_a / by_y;
  return y;
}

// A linear operator's rule applies the operator to the tangent.
void smooth(const double* x, double* y) { y[0] = y[1] = 0.25 * x[0] + 0.75 * x[1]; }

ADJOIN_FORWARD_RULE(smooth, x, y)
void smooth_tangent(const double* x, const double* tx, double* y, double* ty) {
  smooth(x, y);
  smooth(tx, ty);
}

double f(const double* x, int /*n*/) {
  double y[2];
  smooth(x, y);
  return solve(y[0] * x[1]) * y[1];
}

const Points points = {{.x = {0.7, 1.4}}};

// Options and hints reach through drivers and rules.
#include <adjoin/adjoin.h>

#include <cmath>
#include <vector>

#include "check.h"

void square(const double* x, double* y) { *y = *x * *x; }

ADJOIN_MAP(square, x[1], y[1], overlap(x, y))
void square_map(int count, const double* x, double* y);

double shrink(std::vector<double> v) {
  const double last = v.back();
  v.pop_back();
  return last * last * v[0];
}

ADJOIN_HESSIAN(shrink, v)
double shrink_hessian(std::vector<double> v, double* hessian);

ADJOIN_INACTIVE(shrink_hessian)

double root(double x) { return std::sqrt(x); }

ADJOIN_REVERSE_RULE(root, x, return)
void root_adjoint(double x, double& dx, double seed) { dx += seed * 0.5 / std::sqrt(x); }

// The Hessian is held fixed, and the root has no weight.
double g(double x, double weight) {
  double hessian[4];
  shrink_hessian({x, x}, hessian);
  return hessian[3] * x + weight * root(x - 3);
}

ADJOIN_GRADIENT(g, x, strong_zero = true)
double g_gradient(double x, double& dx, double weight);

int main() {
  double u[] = {2, 3};
  square_map(2, u, u);
  CHECK(u[0] == 4 && u[1] == 9);

  double hessian[4];
  CHECK_NEAR(shrink_hessian({4, 3}, hessian), 36);
  CHECK(hessian[0] == 0 && hessian[1] == 6 && hessian[2] == 6 && hessian[3] == 8);

  double dx = 0;
  CHECK_NEAR(g_gradient(3, dx, 0), 18);
  CHECK_NEAR(dx, 6);
  return check::status();
}

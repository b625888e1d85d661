// An inner derivative keeps its checks, its effects and its strong zeros inside an outer one.
#include <adjoin/adjoin.h>

#include <cmath>
#include <vector>

#include "check.h"

int calls = 0;

void square(const double* x, double* y) {
  ++calls;
  y[0] = x[0] * x[0];
}

ADJOIN_FORWARD(square, x, y)
void square_forward(const double* x, const double* tx, double* y, double* ty);

double slope(double x, int gap) {
  double both[] = {x, 0}, tx = 1, ty = 0;
  square_forward(both, &tx, both + gap, &ty);
  return ty;
}

ADJOIN_GRADIENT(slope, x)
double slope_gradient(double x, double& dx, int gap);

double guarded_root(double x) {
  const double root = std::sqrt(x);
  return x > 0 ? root : x * x;
}

ADJOIN_GRADIENT(guarded_root, x)
void root_gradient(double x, double& dx);

ADJOIN_FORWARD(root_gradient, x, dx)
void root_forward(double x, double tx, double& dx, double& tdx);

ADJOIN_REVERSE(root_gradient, x, dx)
void root_reverse(double x, double& ax, double& dx, double& adx);

std::vector<double> powers(double x) { return {x * x, x * x * x}; }

ADJOIN_FORWARD(powers, x, return)
std::vector<double> powers_forward(double x, double tx, std::vector<double>& t);

double mixed(double x) {
  std::vector<double> t;
  const std::vector<double> p = powers_forward(x, 1, t);
  return p[0] * t[1];  // 3 x^4
}

ADJOIN_GRADIENT(mixed, x)
double mixed_gradient(double x, double& dx);

int main() {
  double dx = 0;
  CHECK_NEAR(slope_gradient(3, dx, 1), 6);
  CHECK_NEAR(dx, 2);
  CHECK(calls == 1);
  CHECK(check::throws<adjoin::Error>([&] { slope_gradient(3, dx, 0); }));

  double tdx = 0, ax = 0, adx = 1;
  root_forward(-1, 1, dx, tdx);
  root_reverse(-1, ax, dx, adx);
  CHECK_NEAR(tdx, 2);
  CHECK_NEAR(ax, 2);

  dx = 0;
  CHECK_NEAR(mixed_gradient(2, dx), 48);
  CHECK_NEAR(dx, 96);
  return check::status();
}

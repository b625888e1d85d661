// With exact, a long sum keeps its order, and so every bit of its result. So do loops that
// would otherwise run in lanes, or share a reciprocal.
#include <adjoin/adjoin.h>

#include <cmath>
#include <vector>

#include "check.h"

double total(const double* x, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += x[i] / 3;
  return sum;
}

ADJOIN_GRADIENT(total, x, exact = true)
double total_gradient(const double* x, double* dx, int n);

double smooth(const double* x, double* y, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i) {
    double dot = 0;
    for (int j = 0; j < n; ++j) dot += x[j] / (i + j + 1);
    const double scale = 1 + std::exp(x[i]);
    y[i] = std::tanh(dot) / scale + std::sin(x[i]) / scale + std::pow(scale, 3);
    if (y[i] > 5) sum += std::log(y[i]);
  }
  return sum;
}

ADJOIN_REVERSE(smooth, x, y, return, exact = true)
double smooth_reverse(const double* x, double* dx, double* y, double* dy, int n, double seed);
ADJOIN_FORWARD(smooth, x, y, return, exact = true)
double smooth_forward(const double* x, const double* dx, double* y, double* dy, int n, double& d);

void check_every_bit() {
  constexpr int n = 200;
  std::vector<double> x(n), dx(n), y(n), dy(n), expected(n);
  for (int i = 0; i < n; ++i) x[i] = std::sin(i * i + 1.0);
  const double sum = smooth(x.data(), expected.data(), n);
  CHECK(smooth_reverse(x.data(), dx.data(), y.data(), dy.data(), n, 1) == sum);
  CHECK(y == expected);
  y.assign(n, 0);
  double tangent = 0;
  CHECK(smooth_forward(x.data(), dx.data(), y.data(), dy.data(), n, tangent) == sum);
  CHECK(y == expected);
}

int main() {
  check_every_bit();
  // Added in order, each small term is lost; added in lanes, most are not.
  std::vector<double> x(1000, 1.0), dx(x.size());
  x[0] = 3e17;
  CHECK(total_gradient(x.data(), dx.data(), 1000) == total(x.data(), 1000));
  CHECK_NEAR(dx[999], 1.0 / 3);
  return check::status();
}

// Drivers are differentiable too.
#include <adjoin/adjoin.h>

#include <vector>

#include "check.h"

double quartic(const double* x, int n) {
  double s = 0;
  for (int i = 0; i < n; ++i) s += x[i] * x[i];
  return s * s;
}

ADJOIN_HESSIAN(quartic, x[n])
void quartic_hessian(const double* x, int n, double* hessian);

void squares(const double* x, double* y, int n) {
  for (int i = 0; i < n; ++i) y[i] = x[i] * x[i];
}

ADJOIN_JACOBIAN(squares, x[n], y[n])
void squares_jacobian(const double* x, double* y, int n, double* jacobian);

// (4 n + 8) |x|^2 + 2 sum(x)
double traces(const double* x, int n) {
  std::vector<double> hessian(n * n), jacobian(n * n), y(n);
  quartic_hessian(x, n, hessian.data());
  squares_jacobian(x, y.data(), n, jacobian.data());
  double s = 0;
  for (int i = 0; i < n; ++i) s += hessian[i * n + i] + jacobian[i * n + i];
  return s;
}

ADJOIN_GRADIENT(traces, x)
double traces_gradient(const double* x, double* dx, int n);

ADJOIN_JACOBIAN(quartic_hessian, x[n], hessian[n * n])
void quartic_third(const double* x, int n, double* hessian, double* third);

int main() {
  const int n = 10;
  double x[n], dx[n] = {}, hessian[n * n] = {}, third[n * n * n];
  for (int i = 0; i < n; ++i) x[i] = 0.1 * i - 0.3;
  CHECK_NEAR(traces_gradient(x, dx, n), traces(x, n));
  for (int i = 0; i < n; ++i) CHECK_NEAR(dx[i], (8 * n + 16) * x[i] + 2);
  quartic_third(x, n, hessian, third);
  for (int e = 0; e < n * n * n; ++e) {
    const int i = e / (n * n), j = e / n % n, k = e % n;
    CHECK_NEAR(third[e], 8 * ((i == j) * x[k] + (i == k) * x[j] + (j == k) * x[i]));
  }
  return check::status();
}

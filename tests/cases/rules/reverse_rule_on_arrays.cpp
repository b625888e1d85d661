// A reverse rule finds inputs as they were and pure outputs as the call left them, in every mode.
#include <cmath>
#include <vector>

#include "harness.h"

void exponentials(const double* x, double* y, int n) {
  for (int i = 0; i < n; ++i) y[i] = std::exp(x[i]);
}

ADJOIN_REVERSE_RULE(exponentials, x[n], y[n])
void exponentials_adjoint(const double* /*x*/, double* dx, double* y, double* dy, int n) {
  for (int i = 0; i < n; ++i) {
    dx[i] += dy[i] * y[i];
    dy[i] = 0;
  }
}

void squash(std::vector<double>& u, const double& rate) {
  for (double& e : u) e = std::sin(rate * e);
}

ADJOIN_REVERSE_RULE(squash, u, rate)
void squash_adjoint(std::vector<double>& u, std::vector<double>& du, const double& rate,
                    double& d_rate) {
  for (std::size_t i = 0; i < u.size(); ++i) {
    const double inner = du[i] * std::cos(rate * u[i]);
    d_rate += inner * u[i];
    du[i] = inner * rate;
  }
}

struct Pair {
  double sum, product;
};

Pair combine(double a, double b) { return {a + b, a * b}; }

ADJOIN_REVERSE_RULE(combine, a, b, return)
void combine_adjoint(double a, double& da, double b, double& db, const Pair& seed) {
  da += seed.sum + seed.product * b;
  db += seed.sum + seed.product * a;
}

double f(const double* x, int n) {
  std::vector<double> u(x, x + n), y(n);
  double s = 0;
  for (int pass = 0; pass < 2; ++pass) {
    exponentials(u.data(), y.data(), n);
    u = y;
    squash(u, pass == 0 ? x[0] : 0.5);
    const Pair p = combine(u[0], u[2]);
    s += p.sum * p.product + combine(2, u[1]).product;
  }
  return s;
}

const Points points = {{.x = {0.7, -0.4, 0.3}}};

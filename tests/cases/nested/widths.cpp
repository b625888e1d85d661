// Lanes of lanes, in each order of the modes, and a third level on top.
#include <adjoin/adjoin.h>

#include <cmath>

#include "check.h"

using Inner = adjoin::Lanes<double, 2>;
using Outer = adjoin::Lanes<double, 3>;
using Both = adjoin::Lanes<Inner, 3>;

// x[0]^(n + 1) sin(x[1]), with a loop that needs the tape.
double g(const double* x, int n) {
  double p = x[0];
  while (n-- > 0 && p < 1e9) p *= x[0];
  return p * std::sin(x[1]);
}

ADJOIN_REVERSE(g, x, return, width = 2)
void g_reverse(const double* x, Inner* dx, int n, const Inner& seed);

ADJOIN_FORWARD(g, x, return, width = 2)
void g_forward(const double* x, const Inner* tx, int n, Inner& t);

ADJOIN_FORWARD(g_reverse, x, dx, width = 3)
void forward_reverse(const double* x, const Outer* tx, Inner* dx, Both* tdx, int n,
                     const Inner& seed);

ADJOIN_REVERSE(g_reverse, x, dx, seed, width = 3)
void reverse_reverse(const double* x, Outer* ax, Inner* dx, Both* adx, int n, const Inner& seed,
                     Both& a_seed);

ADJOIN_REVERSE(g_forward, x, t, width = 3)
void reverse_forward(const double* x, Outer* ax, const Inner* tx, int n, Inner& t, Both& at);

// The sum of the two pure second derivatives, from constant one-hot seeds.
double laplacian(const double* x, int n) {
  const Inner tx[] = {{{1, 0}}, {{0, 1}}};
  Inner t;
  Both at = {{{{1, 0}}, {{0, 1}}, {{0, 0}}}};
  Outer ax[2] = {};
  reverse_forward(x, ax, tx, n, t, at);
  return ax[0][0] + ax[1][1];
}

ADJOIN_REVERSE(laplacian, x, return, width = 2)
double laplacian_reverse(const double* x, Inner* dx, int n, Inner seed);

int main() {
  const double x[] = {1.5, 0.4}, u = x[0], s = std::sin(x[1]), c = std::cos(x[1]);
  const double gradient[] = {3 * u * u * s, u * u * u * c};
  const double hessian[2][2] = {{6 * u * s, 3 * u * u * c}, {3 * u * u * c, -u * u * u * s}};
  const Inner seed = {{1, -2}};
  const Outer v[] = {{{1, 0, 2}}, {{0, 1, 3}}};
  const auto curvature = [&](int i, int o) {
    return hessian[i][0] * v[0][o] + hessian[i][1] * v[1][o];
  };

  Inner dx[2] = {};
  Both tdx[2] = {};
  forward_reverse(x, v, dx, tdx, 2, seed);
  Outer ax[2] = {};
  Both adx[2] = {}, a_seed{};
  for (int i = 0; i < 2; ++i)
    for (int o = 0; o < 3; ++o) adx[i][o][1] = v[i][o];
  reverse_reverse(x, ax, dx, adx, 2, seed, a_seed);
  for (int o = 0; o < 3; ++o) {
    CHECK_NEAR(a_seed[o][0], 0);
    CHECK_NEAR(a_seed[o][1], gradient[0] * v[0][o] + gradient[1] * v[1][o]);
    for (int i = 0; i < 2; ++i) {
      CHECK_NEAR(ax[i][o], seed[1] * curvature(i, o));
      for (int k = 0; k < 2; ++k) CHECK_NEAR(tdx[i][o][k], seed[k] * curvature(i, o));
    }
  }

  Inner third[2] = {};
  CHECK_NEAR(laplacian_reverse(x, third, 2, seed), (6 * u - u * u * u) * s);
  for (int k = 0; k < 2; ++k) {
    CHECK_NEAR(third[0][k], seed[k] * (6 - 3 * u * u) * s);
    CHECK_NEAR(third[1][k], seed[k] * (6 * u - u * u * u) * c);
  }
  return check::status();
}

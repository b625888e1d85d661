// Rules that are templates apply, whatever their parameters. Each gives ten times the true slope.
#include <adjoin/adjoin.h>

#include <array>

#include "check.h"

template <class Policy, class T>
T with_policy(T x) {
  return x;
}

ADJOIN_FORWARD_RULE(with_policy, x, return)
template <class T>
T with_policy_tangent(T x, T tx, T& t) {
  t = 10 * tx;
  return x;
}

template <int Times>
double times(double x) {
  return Times * x;
}

ADJOIN_REVERSE_RULE(times, x, return)
template <int Times>
void times_adjoint(double /*x*/, double& dx, double seed) {
  dx += 10 * Times * seed;
}

double last(const std::array<double, 2>& a) { return a[1]; }

ADJOIN_REVERSE_RULE(last, a, return)
template <std::size_t Size>
void last_adjoint(const std::array<double, Size>& /*a*/, std::array<double, Size>& da,
                  double seed) {
  da[Size - 1] += 10 * seed;
}

template <class Function>
double apply(Function function, double x) {
  return function(x);
}

ADJOIN_FORWARD_RULE(apply, x, return)
template <class Function>
double apply_tangent(Function function, double x, double tx, double& t) {
  t = 10 * (function(x + 1) - function(x)) * tx;
  return apply(function, x);
}

double g(const double* x) {
  return with_policy<void>(x[0]) + times<3>(x[1]) + last({0, x[2]}) +
         apply([](double u) { return 2 * u; }, x[3]);
}

ADJOIN_GRADIENT(g, x)
double g_gradient(const double* x, double* dx);

int main() {
  const double x[] = {1, 1, 1, 1}, expected[] = {10, 30, 10, 20};
  double dx[4] = {};
  CHECK_NEAR(g_gradient(x, dx), 7);
  for (int i = 0; i < 4; ++i) CHECK_NEAR(dx[i], expected[i]);
  return check::status();
}

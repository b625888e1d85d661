// The tape, arrays on it, recursion and vectors that move, under four reverse sweeps.
#include <adjoin/adjoin.h>

#include <vector>

#include "check.h"

double power(double x, int n) { return n == 0 ? 1 : x * power(x, n - 1); }

// x^7
double g(double x) {
  std::vector<double> powers = {x};
  while (powers.size() < 5) powers.push_back(powers.back() * x);
  return powers[4] * power(x, 2);
}

#define DERIVE(name, lower)                  \
  ADJOIN_GRADIENT(lower, x)                            \
  void name##_gradient(double x, double& d); \
  double name(double x) {                    \
    double d = 0;                            \
    name##_gradient(x, d);                   \
    return d;                                \
  }

DERIVE(first, g)
DERIVE(second, first)
DERIVE(third, second)
DERIVE(fourth, third)

int main() {
  CHECK_NEAR(first(2), 7 * 64);
  CHECK_NEAR(second(2), 42 * 32);
  CHECK_NEAR(third(2), 210 * 16);
  CHECK_NEAR(fourth(2), 840 * 8);
  return check::status();
}

// A fixed point's memory does not grow with its iterations, and one that repels is an error.
#include <adjoin/adjoin.h>

#include <cmath>

#include "check.h"

double settle(double a, double b, double guess, int iterations) {
  double y = guess;
  ADJOIN_FIXED_POINT(1e-12)
  for (int i = 0; i < iterations; ++i) y = a * y + b;
  return y;
}
ADJOIN_GRADIENT(settle, a)
double settle_grad(double a, double& da, double b, double guess, int iterations);
ADJOIN_FORWARD(settle, a, return)
double settle_forward(double a, double ta, double b, double guess, int iterations, double& t);

int main() {
  double da = 0;
  settle_grad(0.999, da, 1, 0, 100000);
  CHECK_WITHIN(da, 1e6, 1e-9);
  CHECK(adjoin::peak_cache_bytes() < 1000);
  // Each starts on its fixed point, and stays there.
  CHECK(check::throws<adjoin::Error>([&] { settle_grad(2, da, 1, -1, 5); }));
  CHECK(check::throws<adjoin::Error>([&] { settle_grad(-1, da, 2, 1, 5); }));
  CHECK(check::throws<adjoin::Error>([&] { settle_forward(2, 1, 1, -1, 5, da); }));
  return check::status();
}

// With exact, a long sum keeps its order, and so every bit of its result.
#include <adjoin/adjoin.h>

#include <vector>

#include "check.h"

double total(const double* x, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += x[i] / 3;
  return sum;
}

ADJOIN_GRADIENT(total, x, exact = true)
double total_gradient(const double* x, double* dx, int n);

int main() {
  // Added in order, each small term is lost; added in lanes, most are not.
  std::vector<double> x(1000, 1.0), dx(x.size());
  x[0] = 3e17;
  CHECK(total_gradient(x.data(), dx.data(), 1000) == total(x.data(), 1000));
  CHECK_NEAR(dx[999], 1.0 / 3);
  return check::status();
}

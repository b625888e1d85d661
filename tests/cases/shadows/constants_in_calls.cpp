// Constants meet derivatives in a recursive call, an inactive copy, and a global.
#include <adjoin/adjoin.h>

#include <cstring>

#include "check.h"

struct Scale {
  double by;
};

double alternate(const Scale& a, const Scale& b, int depth) {
  return depth == 0 ? 1 : alternate(b, a, depth - 1) * a.by;
}

ADJOIN_GRADIENT(alternate, a)
double alternate_gradient(const Scale& a, Scale& da, const Scale& b, int depth);

void snapshot(double* to, const double* from) { std::memcpy(to, from, sizeof *to); }
ADJOIN_INACTIVE(snapshot)

double table[2] = {1, 1};

double frozen_square(const double* x) {
  double frozen[1];
  snapshot(frozen, x);
  table[0] = 5;
  return frozen[0] * x[0];
}

ADJOIN_GRADIENT(frozen_square, x)
double frozen_square_gradient(const double* x, double* dx);

int main() {
  Scale da{0};
  CHECK_NEAR(alternate_gradient({2}, da, {5}, 3), 20);
  CHECK_NEAR(da.by, 20);

  double x = 3, dx = 0;
  CHECK_NEAR(frozen_square_gradient(&x, &dx), 9);
  CHECK_NEAR(dx, 3);
  bool caught = false;
  try {
    frozen_square_gradient(table + 1, &dx);
  } catch (const adjoin::Error&) {
    caught = true;
  }
  CHECK(caught);
  return check::status();
}

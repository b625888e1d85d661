// Each destructor runs once: on return, on an exception, and for a local that is returned.
#include <adjoin/adjoin.h>

#include <stdexcept>

#include "check.h"

int destroyed = 0;

struct Counted {
  double value;
  ~Counted() { ++destroyed; }
};

Counted square(double x) {
  Counted made{x};
  made.value *= x;
  return made;
}

double checked_cube(double x) {
  const Counted squared = square(x);
  if (x < 0) throw std::domain_error("negative");
  return squared.value * x;
}

ADJOIN_GRADIENT(checked_cube, x)
double checked_cube_gradient(double x, double& dx);

int main() {
  double dx = 0;
  CHECK_NEAR(checked_cube_gradient(2, dx), 8);
  CHECK_NEAR(dx, 12);
  CHECK(destroyed == 1);
  try {
    checked_cube_gradient(-1, dx);
  } catch (const std::domain_error&) {
    CHECK(destroyed == 2);
  }
  CHECK(destroyed == 2);
  return check::status();
}

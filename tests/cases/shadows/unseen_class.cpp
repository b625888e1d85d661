// The object's class is a local one, below an abstract class that the primal casts to.
#include <adjoin/adjoin.h>

#include "check.h"

struct Base {
  virtual int kind() const = 0;
  double a = 0;
};
struct Middle : Base {
  double k = 0;
};

double f(const Base& b) { return 2 * static_cast<const Middle&>(b).k + b.a; }
ADJOIN_GRADIENT(f, b)
double f_grad(const Base& b, Base& d_b);

int main() {
  struct Whole : Middle {
    int kind() const override { return 1; }
  } whole, shadow;
  f_grad(whole, shadow);
  CHECK_NEAR(shadow.k, 2);
  CHECK_NEAR(shadow.a, 1);
  return check::status();
}

// No class that overrides the function is in sight.
#include <adjoin/adjoin.h>

struct Curve {
  virtual double at(double t) const = 0;
};
const Curve& current();

double f(double x) {
  return current().at(x);  // error: overrides
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

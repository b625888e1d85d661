// A pointer to a virtual function.
#include <adjoin/adjoin.h>

struct Curve {
  virtual double at(double t) const { return t * t; }
};

double f(double x) {
  const auto member = &Curve::at;  // error: virtual
  return (Curve().*member)(x);     // error: member
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

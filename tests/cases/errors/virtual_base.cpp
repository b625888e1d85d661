// Virtual inheritance moves members to places that only the object knows.
#include <adjoin/adjoin.h>

struct Base {
  double k;
  virtual double get() const { return k; }
};
struct Left : virtual Base {};

double f(double x) {
  Left left;
  left.k = x;  // error: look
  return left.get();
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

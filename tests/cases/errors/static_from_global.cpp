// A static's first value cannot be had again once the global that it came from has changed.
#include <adjoin/adjoin.h>

double scale = 1;
double current_scale() { return scale; }

double f(double x) {
  static const double first = current_scale();  // error: static
  return first * x;
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

// State in a static local, which the primal and its derivative would have to share.
#include <adjoin/adjoin.h>

double f(double x) {
  static double last = 0;  // error: static
  last = 0.5 * last + x;
  return last * x;
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

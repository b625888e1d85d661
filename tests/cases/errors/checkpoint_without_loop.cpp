// A hint needs a loop.
#include <adjoin/adjoin.h>

double f(double x) {
  ADJOIN_CHECKPOINT(4)
  x *= x;  // error: loop
  return x;
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

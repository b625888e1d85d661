// A jump backwards is a loop that Adjoin cannot see.
#include <adjoin/adjoin.h>

double f(double x) {
again:  // error: goto
  x *= 0.5;
  if (x > 1) goto again;  // error: goto
  return x;
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

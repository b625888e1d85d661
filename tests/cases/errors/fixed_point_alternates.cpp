// Repeating the last iteration would repeat only half of the cycle.
#include <adjoin/adjoin.h>

double f(double x) {
  double u = 0, v = 0;
  ADJOIN_FIXED_POINT(1e-12)
  for (int k = 0; k < 200; ++k) {
    if (k % 2 == 0)  // error: number
      u = v / 2 + x;
    else
      v = u / 2 + 1;
  }
  return u;
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

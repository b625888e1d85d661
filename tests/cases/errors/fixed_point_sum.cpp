// A sum over the iterations has no limit.
#include <adjoin/adjoin.h>

double f(double x) {
  double u = 0, total = 0;
  ADJOIN_FIXED_POINT(1e-9)
  for (int i = 0; i < 50; ++i) {  // error: sum
    u = u / 2 + x;
    total += u;
  }
  return total;
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

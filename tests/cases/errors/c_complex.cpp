// C's complex numbers.
#include <adjoin/adjoin.h>

double f(double x) {
  const _Complex double z = x;  // error: differentiate
  return __real__(z * z);       // error: differentiate
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

// Each sweep of the Jacobian would see another random number.
#include <adjoin/adjoin.h>

void f(const double* x, double* y, int n, unsigned* seed) {  // error: undo
  *seed = *seed * 3 + 1;
  for (int i = 0; i < n; ++i) y[i] = *seed * x[i];
}

ADJOIN_JACOBIAN(f, x[n], y[n])
void f_jacobian(const double* x, double* y, int n, unsigned* seed, double* jacobian);

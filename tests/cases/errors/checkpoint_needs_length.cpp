// A state that is behind a pointer needs a length.
#include <adjoin/adjoin.h>

void f(double* u, int steps) {
  ADJOIN_CHECKPOINT(4)
  for (int step = 0; step < steps; ++step) u[0] *= u[1];  // error: size
}

ADJOIN_REVERSE(f, u)
void f_reverse(double* u, double* du, int steps);

// Nobody could have seeded the shadow of memory that the primal allocates.
#include <adjoin/adjoin.h>

void f(double x, double*& out) {
  out = new double(x);  // error: heap
}

ADJOIN_REVERSE(f, x, out)
void f_reverse(double x, double& d_x, double*& out, double*& d_out);

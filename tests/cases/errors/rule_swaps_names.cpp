// The length could be either of two parameters.
#include <adjoin/adjoin.h>

double g(const double* x, int n, int m);

ADJOIN_REVERSE_RULE(g, x[n], return)  // error: rename
void g_adjoint(const double* x, double* dx, int m, int n, double seed) {
  dx[m - 1] += n * x[0] * seed;
}

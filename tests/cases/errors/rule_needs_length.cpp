// An array that changes before the rule runs must be copied, which takes its length.
#include <adjoin/adjoin.h>

double norm(const double* v, int n);

ADJOIN_REVERSE_RULE(norm, v, return)
void norm_adjoint(const double* v, double* dv, int n, double seed) {
  for (int i = 0; i < n; ++i) dv[i] += 2 * v[i] * seed;
}

void f(double* u, int n) { u[0] = norm(u, n); }  // error: length

ADJOIN_REVERSE(f, u)
void f_reverse(double* u, double* du, int n);

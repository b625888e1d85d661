// Nothing says whether the rule wants the array from before the call or after it.
#include <adjoin/adjoin.h>

void update(double* u);

ADJOIN_REVERSE_RULE(update, u[2])
void update_adjoint(double* u, double* du) {  // error: in_out|found
  du[1] *= 2 * u[1];
  du[0] = 0;
}

ADJOIN_REVERSE(update, u)
void update_reverse(double* u, double* du);

// A reverse rule writes only shadows.
#include <adjoin/adjoin.h>

void twice(double& u);

ADJOIN_REVERSE_RULE(twice, u)
void twice_adjoint(double& u, double& du) {
  u /= 2;  // error: shadows
  du *= 2;
}

ADJOIN_REVERSE(twice, u)
void twice_reverse(double& u, double& du);

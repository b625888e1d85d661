// A derivative reaches a function that has a rule by way of a global.
#include <adjoin/adjoin.h>

double offset = 0;
double shift(double x) { return x + offset; }

ADJOIN_REVERSE_RULE(shift, x, return)
void shift_adjoint(double /*x*/, double& dx, double seed) { dx += seed; }

double f(double x) {
  offset = 3 * x;
  return shift(x);  // error: global
}

ADJOIN_GRADIENT(f, x)
double f_gradient(double x, double& dx);

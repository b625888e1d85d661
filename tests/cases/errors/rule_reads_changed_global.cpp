// A reverse rule would see a later value of the global.
#include <adjoin/adjoin.h>

double gain = 1;
double amplify(double x);

ADJOIN_REVERSE_RULE(amplify, x, return)
void amplify_adjoint(double /*x*/, double& dx, double seed) { dx += gain * seed; }

double f(double x) {
  const double y = amplify(x);
  gain = 10;  // error: global
  return y;
}

ADJOIN_GRADIENT(f, x)
double f_gradient(double x, double& dx);

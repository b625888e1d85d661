// A function that calls its own gradient would need derivatives of every order.
#include <adjoin/adjoin.h>

double f(double x);

ADJOIN_GRADIENT(f, x)  // error: requested
double f_gradient(double x, double& dx);

double f(double x) {
  double dx = 0;
  if (x > 1) f_gradient(x - 1, dx);
  return x * dx;
}

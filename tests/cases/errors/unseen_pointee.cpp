// No function that the pointer could lead to is in sight.
#include <adjoin/adjoin.h>

extern double (*curve)(double, int, char);

double f(double x) {
  return curve(x, 1, 'a');  // error: pointer
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

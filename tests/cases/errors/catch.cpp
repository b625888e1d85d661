// Differentiation cannot go on after an exception.
#include <adjoin/adjoin.h>

double f(double x) {
  try {  // error: try
    return x * x;
  } catch (...) {
    return 0;
  }
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

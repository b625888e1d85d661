// Tasks have no place in a loop.
// link: -fopenmp
#include <adjoin/adjoin.h>

double f(double x) {
#pragma omp task shared(x)  // error: directive
  x *= x;
  return x;
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

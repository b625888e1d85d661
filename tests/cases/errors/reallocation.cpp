// Memory that realloc may have moved.
#include <adjoin/adjoin.h>

#include <cstdlib>

double f(double x) {
  auto* p = static_cast<double*>(std::malloc(sizeof x));
  *p = x;
  p = static_cast<double*>(std::realloc(p, 2 * sizeof x));  // error: realloc
  const double y = *p;
  std::free(p);
  return y;
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

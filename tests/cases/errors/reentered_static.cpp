// A recursive call overwrites the buffer that its caller has filled.
#include <adjoin/adjoin.h>

double nest(double x, int depth) {
  static double buffer[1];  // error: static
  buffer[0] = x;
  return (depth > 0 ? nest(2 * x, depth - 1) : 1) * buffer[0];
}

ADJOIN_GRADIENT(nest, x)
double nest_grad(double x, double& d_x, int depth);

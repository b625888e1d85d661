// A function with no body may have kept a pointer, through which another reads an active value.
#include <adjoin/adjoin.h>

void watch(const double* place);
double peek();

double g(double x) {
  double place[] = {0};
  watch(place);
  place[0] = x;
  return peek() * x;  // error: peek
}

ADJOIN_GRADIENT(g, x)
double g_gradient(double x, double& dx);

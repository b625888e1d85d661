// A std::function that generated code makes is empty to the library.
#include <adjoin/adjoin.h>

#include <functional>

std::function<double()> kept;

double f(double x) {
  kept = [x] { return x; };  // error: leave
  return kept();
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

// A std::function that the caller has made may hold anything.
#include <adjoin/adjoin.h>

#include <functional>

extern std::function<double(double)> curve;

double f(double x) {
  return curve(x);  // error: function
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

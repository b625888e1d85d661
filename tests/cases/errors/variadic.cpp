// A function with C's variable arguments.
#include <adjoin/adjoin.h>

#include <cstdarg>

double first(int n, ...) {  // error: parameters
  std::va_list list;
  va_start(list, n);
  const double value = va_arg(list, double);
  va_end(list);
  return value;
}

double f(double x) { return first(1, x); }

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

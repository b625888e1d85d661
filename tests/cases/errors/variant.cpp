// Derivatives in a std::variant.
#include <adjoin/adjoin.h>

#include <variant>

double f(double x) {
  const std::variant<int, double> v = x;  // error: library
  return std::get<double>(v);             // error: library
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

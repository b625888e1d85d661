// A std::unique_ptr with a deleter of its own.
#include <adjoin/adjoin.h>

#include <cstdlib>
#include <memory>

struct Free {
  void operator()(double* p) const { std::free(p); }
};

double f(double x) {
  const std::unique_ptr<double, Free> p(static_cast<double*>(std::malloc(sizeof x)));
  *p = x;     // error: library
  return *p;  // error: library
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

// An object that is reached through a std::weak_ptr.
#include <adjoin/adjoin.h>

#include <memory>

double f(double x) {
  const auto owner = std::make_shared<double>(x);
  const std::weak_ptr<double> watcher = owner;  // error: library
  return *watcher.lock();                       // error: library
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

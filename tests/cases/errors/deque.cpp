// Derivatives in a container that has no model.
#include <adjoin/adjoin.h>

#include <deque>

double f(double x) {
  std::deque<double> queue;
  queue.push_back(x);    // error: library
  return queue.front();  // error: library
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

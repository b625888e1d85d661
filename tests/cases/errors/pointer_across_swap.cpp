// A pointer follows the elements of a swapped vector, and a checkpoint does not.
#include <adjoin/adjoin.h>

#include <vector>

double f(double x) {
  std::vector<double> u(1, x), v(1, x);
  double* first = u.data();
  ADJOIN_CHECKPOINT(4)
  for (int step = 0; step < 9; ++step) {  // error: pointer
    v[0] = *first * u[0];
    u.swap(v);
  }
  return u[0];
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

// Each sweep of the Hessian would take another element.
#include <adjoin/adjoin.h>

#include <deque>

double f(const double* x, int n, std::deque<int>& queue) {  // error: undo
  const int weight = queue.front();
  queue.pop_front();
  return weight * x[0] * x[n - 1];
}

ADJOIN_HESSIAN(f, x[n])
double f_hessian(const double* x, int n, std::deque<int>& queue, double* hessian);

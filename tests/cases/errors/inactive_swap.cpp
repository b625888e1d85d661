// An inactive function hands on a vector's own elements, which would keep their derivatives.
#include <adjoin/adjoin.h>

#include <vector>

void freeze(std::vector<double>& to, std::vector<double>& from) {
  to.swap(from);  // error: inactive
}
ADJOIN_INACTIVE(freeze)

double g(double x) {
  std::vector<double> live(1, x), frozen;
  freeze(frozen, live);
  return frozen[0] * x;
}

ADJOIN_GRADIENT(g, x)
double g_gradient(double x, double& dx);

// An optional whose value owns memory.
#include <adjoin/adjoin.h>

#include <optional>
#include <vector>

double f(double x) {
  const std::optional<std::vector<double>> v = std::vector<double>(2, x);  // error: library
  return (*v)[1];                                                          // error: library
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

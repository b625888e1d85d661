// A derivative would be lost in a vector that only a smart pointer leads to.
#include <adjoin/adjoin.h>

#include <memory>
#include <vector>

double f(double x, std::unique_ptr<std::vector<double>>& work) {
  (*work)[0] = x;
  return x + (*work)[0];  // error: read
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x, std::unique_ptr<std::vector<double>>& work);

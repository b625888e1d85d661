#include "pendulums.h"

#include <adjoin/adjoin.h>

namespace pendulums {

ADJOIN_GRADIENT(misfit<double>, theta)
double misfit_grad(const Data& data, const double* theta, double* d_theta);

}  // namespace pendulums

#include "bundle.h"

#include <adjoin/adjoin.h>

namespace bundle {

ADJOIN_GRADIENT(error<double>, theta)
double error_grad(const Data& data, const double* theta, double* d_theta);

}  // namespace bundle

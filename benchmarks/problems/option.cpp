#include "option.h"

#include <adjoin/adjoin.h>

namespace option {

ADJOIN_GRADIENT(price<double>, theta)
double price_grad(const Data& data, const double* theta, double* d_theta);

}  // namespace option

#include "spectral.h"

#include <adjoin/adjoin.h>

namespace spectral {

ADJOIN_GRADIENT(misfit<double>, initial)
double misfit_grad(const Data& data, const double* initial, double* d_initial);

}  // namespace spectral

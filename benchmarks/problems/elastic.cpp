#include "elastic.h"

#include <adjoin/adjoin.h>

namespace elastic {

ADJOIN_GRADIENT(energy<double>, positions)
double energy_grad(const Data& data, const double* positions, double* d_positions);

}  // namespace elastic

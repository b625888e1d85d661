// An adjoint is declared const, so nothing could be added to it.
#include <adjoin/adjoin.h>

double g(const double* weights) { return weights[0] * weights[1]; }

ADJOIN_GRADIENT(g, weights)                                         // error: weights|dweights
double g_gradient(const double* weights, const double* dweights);  // error: weights|dweights

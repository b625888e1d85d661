// The declaration has no shadow after a listed parameter.
#include <adjoin/adjoin.h>

double g(const double* weights, int n) { return weights[0] * weights[n - 1]; }

ADJOIN_GRADIENT(g, weights)                        // error: weights
double g_gradient(const double* weights, int n);  // error: weights

#include "models.h"

double b(double x) { return x * ON_SOURCE * IN_FLAGS; }

ADJOIN_GRADIENT(b, x)
double b_grad(double x, double& dx);

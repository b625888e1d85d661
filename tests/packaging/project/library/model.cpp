#include "factor.h"
#include "models.h"

static_assert(__cplusplus >= 202002L);

double library(double x) { return factor * x; }

ADJOIN_GRADIENT(library, x)
double library_grad(double x, double& dx);

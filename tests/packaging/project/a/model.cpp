#include "models.h"

static_assert(__cplusplus >= 202002L, "the library's standard applies to its users");
static_assert(sizeof(QUOTED) == sizeof("a b\\"));

double a(double x) { return x * SET_BEFORE * SET_AFTER * IN_OPTION; }

ADJOIN_GRADIENT(a, x)
double a_grad(double x, double& dx);

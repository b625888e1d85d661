#include <adjoin/adjoin.h>

#include "springs.h"

static const double scale = 0.3;

double damping(double v) { return scale * std::exp(-v); }

double physics::clipped(double x) { return x > 1 ? 1 : x; }

ADJOIN_FORWARD_RULE(physics::clipped, x, return)
double clipped_tangent(double x, double d_x, double& d_result) {
  d_result = 7 * d_x;
  return physics::clipped(x);
}

// A reverse rule need not be linear in its seed. Under a width it then runs for each lane.
#include <adjoin/adjoin.h>

#include <algorithm>

#include "check.h"

using Lanes = adjoin::Lanes<double, 3>;

double clip_slope(double x) { return x; }

ADJOIN_REVERSE_RULE(clip_slope, x, return)
void clip_slope_adjoint(double /*x*/, double& dx, double seed) {
  dx += std::clamp(seed, -1.0, 1.0);
}

void keep_positive(const double* x, double* y, int n) {
  for (int i = 0; i < n; ++i) y[i] = x[i];
}

ADJOIN_REVERSE_RULE(keep_positive, x[n], y[n])
void keep_positive_adjoint(const double* /*x*/, double* dx, double* /*y*/, double* dy, int n) {
  for (int i = 0; i < n; ++i) {
    const double seed = dy[i];
    dy[i] = 0;
    if (seed > 0) dx[i] += seed;
  }
}

double g(const double* x) {
  double y[2];
  keep_positive(x + 1, y, 2);
  keep_positive(y, y, 2);
  return 4 * clip_slope(x[0]) + y[0] - y[1];
}

ADJOIN_GRADIENT(g, x)
double g_gradient(const double* x, double* dx);

ADJOIN_REVERSE(g, x, return, width = 3)
double g_reverse(const double* x, Lanes* dx, Lanes seed);

// A derivative of the function itself follows its rule too.
ADJOIN_REVERSE(clip_slope, x, return)
double clip_slope_reverse(double x, double& dx, double seed);

int main() {
  const double x[] = {1, 2, 3};
  double dx[3] = {};
  CHECK_NEAR(g_gradient(x, dx), 3);
  CHECK(dx[0] == 1 && dx[1] == 1 && dx[2] == 0);

  Lanes lanes[3] = {{}, {{5, 5, 5}}, {}};
  const Lanes seed = {{0.125, -2, 3}};
  g_reverse(x, lanes, seed);
  for (int k = 0; k < 3; ++k) {
    CHECK_NEAR(lanes[0][k], std::clamp(4 * seed[k], -1.0, 1.0));
    CHECK_NEAR(lanes[1][k], 5 + std::max(seed[k], 0.0));
    CHECK_NEAR(lanes[2][k], std::max(-seed[k], 0.0));
  }

  double slope = 0;
  clip_slope_reverse(1, slope, 7);
  CHECK_NEAR(slope, 1);
  return check::status();
}

// A pullback owns what it needs, so its inputs may change or die before it runs.
#include <adjoin/adjoin.h>

#include <cmath>
#include <vector>

#include "check.h"

double power(double x, int n) { return n == 0 ? 1 : x * power(x, n - 1); }

void step(std::vector<double>& u, const std::vector<double>& rates, double dt) {
  const std::vector<double> old = u;
  for (std::size_t i = 0; i < u.size(); ++i) u[i] = rates[i] * power(old[i], 2) * dt;
}

ADJOIN_PULLBACK(step, u, dt)
adjoin::Pullback step_split(std::vector<double>& u, std::vector<double>& du,
                            const std::vector<double>& rates, double dt, double& d_dt);

double cube(double x) { return x * x * x; }

using Lanes = adjoin::Lanes<double, 2>;

ADJOIN_PULLBACK(cube, x, return, width = 2)
adjoin::Pullback cube_by_value(double x, Lanes& dx, Lanes seed);

ADJOIN_PULLBACK(cube, x, return)
adjoin::Pullback cube_by_reference(double x, double& dx, const double& seed);

void grow(double x, std::vector<double>& y) { y.assign(3, x * x); }

ADJOIN_PULLBACK(grow, x, y)
adjoin::Pullback grow_split(double x, double& dx, std::vector<double>& y, std::vector<double>& dy);

int main() {
  std::vector<double> u = {2}, du = {0};
  double d_dt = 0;
  std::vector<adjoin::Pullback> steps;
  for (double rate : {3.0, 5.0}) steps.push_back(step_split(u, du, {rate}, 0.5, d_dt));
  CHECK_NEAR(u[0], 90);  // 45 u^4 dt^3
  u[0] = NAN;
  du[0] = 1;
  for (; !steps.empty(); steps.pop_back()) steps.back()();
  CHECK_NEAR(du[0], 180);
  CHECK_NEAR(d_dt, 540);

  Lanes lanes{};
  adjoin::Pullback batched = cube_by_value(2, lanes, {{1, 10}});
  CHECK(static_cast<bool>(batched));
  batched();
  CHECK(lanes[0] == 12 && lanes[1] == 120 && !batched);
  CHECK(check::throws<adjoin::Error>(batched));

  double dx = 0, seed = 0;
  adjoin::Pullback late = cube_by_reference(2, dx, seed);
  seed = 3;
  late();
  CHECK_NEAR(dx, 36);
  cube_by_reference(2, dx, seed);  // One that never runs leaks nothing.

  std::vector<double> y, dy;
  dx = 0;
  adjoin::Pullback grown = grow_split(2, dx, y, dy);
  CHECK(dy.size() == 3);
  dy[0] = dy[2] = 1;
  grown();
  CHECK_NEAR(dx, 8);
  CHECK(dy.empty());

  grown = grow_split(2, dx, y, dy);
  dy = adjoin::zero_like(y);
  CHECK(check::throws<adjoin::Error>(grown));
  return check::status();
}

// Differentiates through sources that share little more than a header of declarations.
#include <adjoin/adjoin.h>

#include <cstdio>

#include "springs.h"

#define OFFSET 9

namespace {
struct Term {
  int count;
};
const double scale = 4;
double shape(double x) { return x * x * scale + OFFSET; }
}  // namespace

double feedback(double x, int depth) { return depth == 0 ? x : std::sin(feedback(x, depth - 1)); }

// Or it might leave its argument in the global `gain`, which `drag` reads afterwards.
ADJOIN_INACTIVE(log_value)

double loss(const double* x, int n) {
  physics::Chain chain(x, n);
  chain *= x[0];
  const physics::Point p = physics::rotate({x[0], x[1]}, x[2]);
  const Term term{2};
  log_value(p.x);
  return chain.energy(physics::Law::Linear) * chain.energy(physics::Law::Cubic, p.y) +
         physics::power(p.x, term.count) + shape(physics::drag(x[1]));
}

ADJOIN_GRADIENT(loss, x)
double loss_grad(const double* x, double* d_x, int n);
ADJOIN_HESSIAN(loss, x[n])
double loss_hessian(const double* x, int n, double* hessian);
ADJOIN_FORWARD(physics::drag, v, return)
double drag_tangent(double v, double d_v, double& d_result);

ADJOIN_INACTIVE(physics::noise)
ADJOIN_FORWARD_RULE(physics::rounded, x, return)
double rounded_tangent(double x, double d_x, double& d_result) {
  d_result = 3 * d_x;
  return physics::rounded(x);
}

double with_rules(double x) { return physics::quantized(x) + physics::clipped(x); }
ADJOIN_GRADIENT(with_rules, x)
double with_rules_grad(double x, double& d_x);

int main() {
  int failures = 0;
  const auto expect = [&](const char* what, double actual, double expected) {
    if (std::abs(actual - expected) < 1e-6 * (1 + std::abs(expected))) return;
    std::printf("%s is %g, not %g\n", what, actual, expected);
    ++failures;
  };
  constexpr int n = 4;
  constexpr double h = 1e-5;
  const std::vector<double> x = {0.7, 0.4, -0.9, 1.3};
  double d_x[n] = {}, hessian[n * n];
  const double value = loss_grad(x.data(), d_x, n);
  expect("the number of destructor calls", destroyed, 1);
  expect("the value", value, loss(x.data(), n));
  loss_hessian(x.data(), n, hessian);
  for (int i = 0; i < n; ++i) {
    std::vector<double> above = x, below = x;
    above[i] += h;
    below[i] -= h;
    expect("a slope", d_x[i], (loss(above.data(), n) - loss(below.data(), n)) / (2 * h));
    double d_above[n] = {}, d_below[n] = {};
    loss_grad(above.data(), d_above, n);
    loss_grad(below.data(), d_below, n);
    for (int j = 0; j < n; ++j)
      expect("a curvature", hessian[i * n + j], (d_above[j] - d_below[j]) / (2 * h));
  }

  double slope = 0;
  drag_tangent(0.6, 1, slope);
  expect("the tangent", slope, (physics::drag(0.6 + h) - physics::drag(0.6 - h)) / (2 * h));
  slope = 0;
  expect("the value under rules", with_rules_grad(2.2, slope), with_rules(2.2));
  expect("the slope under rules", slope, 3 + 7);
  return failures;
}

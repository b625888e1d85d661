// A forward rule with arrays and a temporary serves every mode, for a function with no body here.
#include <cmath>
#include <vector>

#include "harness.h"

extern "C" void softmax(const double* x, double* y, int n) __asm__("hidden_softmax");
extern "C" void hidden_softmax(const double* x, double* y, int n) {
  double total = 0;
  for (int i = 0; i < n; ++i) total += (y[i] = std::exp(x[i]));
  for (int i = 0; i < n; ++i) y[i] /= total;
}

ADJOIN_FORWARD_RULE(softmax, x, y)
void softmax_tangent(const double* x, const double* tx, double* y, double* ty, int n) {
  softmax(x, y, n);
  std::vector<double> weighted(n);
  double mean = 0;
  for (int i = 0; i < n; ++i) mean += (weighted[i] = y[i] * tx[i]);
  for (int i = 0; i < n; ++i) ty[i] = weighted[i] - y[i] * mean;
}

struct Scaled {
  double factor;
  std::vector<double> apply(const std::vector<double>& v) const {
    std::vector<double> out = v;
    for (double& e : out) e *= factor;
    return out;
  }
};

ADJOIN_FORWARD_RULE(Scaled::apply, this, v, return)
std::vector<double> apply_tangent(const Scaled& s, const Scaled& ts, const std::vector<double>& v,
                                  const std::vector<double>& tv, std::vector<double>& t) {
  t.resize(v.size());
  for (std::size_t i = 0; i < v.size(); ++i) t[i] = tv[i] * s.factor + v[i] * ts.factor;
  return s.apply(v);
}

double f(const double* x, int n) {
  static const double constants[] = {0.3, -0.1, 0.8};
  std::vector<double> y(n), z(x, x + n);
  for (int pass = 0; pass < 3; ++pass) {
    softmax(pass == 1 ? constants : z.data(), y.data(), n);
    for (int i = 0; i < n; ++i) z[i] = z[i] * y[i] + x[i];
  }
  const std::vector<double> fixed = {1, 2};
  return Scaled{x[0]}.apply(z)[1] + Scaled{x[1]}.apply(fixed)[1] * Scaled{2}.apply(z)[2];
}

const Points points = {{.x = {0.7, -0.4, 1.3}}};

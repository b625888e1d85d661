// Each lane of a struct is a whole shadow, with vectors and pointers of its own.
#include <adjoin/adjoin.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "check.h"

template <class T>
using Lanes = adjoin::Lanes<T, 3>;

struct Model {
  int steps;
  double gain;
  std::vector<double> weights;
  const double* bias;
};

__attribute__((noinline)) double squared(const double& x) { return x * x; }

__attribute__((noinline)) double second(const double* p) { return p[1]; }

double energy(const Model& m, const double* x, const std::array<double, 2>& a) {
  double u = std::max(x[0], m.gain);
  for (int k = 0; k < m.steps; ++k)
    for (double w : m.weights) u = std::sin(u * w) + m.bias[k];
  return u * a[1] + squared(m.gain) * squared(x[1]) + second(x) * second(m.weights.data());
}

ADJOIN_GRADIENT(energy, m, x, a)
double energy_gradient(const Model& m, Model& dm, const double* x, double* dx,
                       const std::array<double, 2>& a, std::array<double, 2>& da);

ADJOIN_REVERSE(energy, m, x, a, return, width = 3)
double energy_reverse(const Model& m, Lanes<Model>& dm, const double* x, Lanes<double>* dx,
                      const std::array<double, 2>& a, std::array<Lanes<double>, 2>& da,
                      Lanes<double> seed);

ADJOIN_FORWARD(energy, m, x, return, width = 3)
double energy_forward(const Model& m, const Lanes<Model>& tm, const double* x,
                      const Lanes<double>* tx, const std::array<double, 2>& a, Lanes<double>& t);

void check_at(double first) {
  const double bias[] = {0.1, -0.2}, x[] = {first, 0.8};
  const Model m{2, 0.7, {1.1, -0.6}, bias};
  const std::array<double, 2> a = {5, 1.5};
  double d_bias[2] = {}, dx[2] = {};
  Model dm{0, 0, {0, 0}, d_bias};
  std::array<double, 2> da{};
  const double value = energy_gradient(m, dm, x, dx, a, da);

  Model moved = m;
  moved.weights[1] += 1e-7;
  CHECK_WITHIN(dm.weights[1], (energy(moved, x, a) - value) / 1e-7, 1e-5);

  double bias_lanes[3][2] = {};
  Lanes<Model> lanes;
  for (int k = 0; k < 3; ++k) lanes[k] = {0, 0, {0, 0}, bias_lanes[k]};
  Lanes<double> x_lanes[2] = {};
  std::array<Lanes<double>, 2> a_lanes{};
  const Lanes<double> seed = {{1, -2, 0.5}};
  CHECK_NEAR(energy_reverse(m, lanes, x, x_lanes, a, a_lanes, seed), value);
  for (int k = 0; k < 3; ++k) {
    CHECK_NEAR(lanes[k].gain, seed[k] * dm.gain);
    for (int i = 0; i < 2; ++i) {
      CHECK_NEAR(lanes[k].weights[i], seed[k] * dm.weights[i]);
      CHECK_NEAR(bias_lanes[k][i], seed[k] * d_bias[i]);
      CHECK_NEAR(x_lanes[i][k], seed[k] * dx[i]);
      CHECK_NEAR(a_lanes[i][k], seed[k] * da[i]);
    }
  }

  // Along the gradient itself, the slope is its squared norm.
  double norm = dm.gain * dm.gain;
  for (int i = 0; i < 2; ++i)
    norm += dm.weights[i] * dm.weights[i] + d_bias[i] * d_bias[i] + dx[i] * dx[i];
  Lanes<double> t;
  energy_forward(m, lanes, x, x_lanes, a, t);
  for (int k = 0; k < 3; ++k) CHECK_NEAR(t[k], seed[k] * norm);

  const auto throws = [&] {
    return check::throws<adjoin::Error>([&] { energy_forward(m, lanes, x, x_lanes, a, t); });
  };
  lanes[1].bias = nullptr;
  CHECK(throws());
  lanes[0].bias = lanes[2].bias = nullptr;
  CHECK(!throws());
  lanes[2].weights.pop_back();
  CHECK(throws());
}

int main() {
  check_at(0.3);
  check_at(0.9);
  return check::status();
}

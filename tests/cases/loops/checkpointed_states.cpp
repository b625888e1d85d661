// Checkpointed loops over each kind of state. A pullback's may not use the caller's memory.
#include <array>
#include <cmath>
#include <memory>
#include <random>
#include <utility>
#include <vector>

#include "harness.h"

using Field = std::vector<double>;

[[gnu::noinline]] void diffuse(const double* u, double* next, int n, double rate) {
  for (int i = 0; i < n; ++i) next[i] = u[i] + rate * std::sin(u[(i + 1) % n] - u[i]);
}

double swapped_vectors(const double* x, int n) {
  Field u(x, x + n), next(n);
  const double rate = x[0] * u[2];
  ADJOIN_CHECKPOINT(3)
  for (int step = 0; step < 11; ++step) {
    diffuse(u.data(), next.data(), n, rate);
    u.swap(next);
  }
  return u[0] * u[3] + next[1];
}

double swapped_pointers(const double* x, int n) {
  const std::unique_ptr<double[]> a(new double[n]), b(new double[n]);
  double *u = a.get(), *next = b.get();
  for (int i = 0; i < n; ++i) u[i] = x[i];
  ADJOIN_CHECKPOINT(2)
  for (int step = 9; step > 0; --step) {
    diffuse(u, next, n, 0.05 * step);
    std::swap(u, next);
  }
  return u[0] * u[3];
}

struct Model {
  Field height, history;
  std::array<double, 2> gains;
  int count;
};
Field squashed(Field v, double gain) {
  for (double& e : v) e = std::tanh(gain * e + 0.3);
  return v;
}

double growing_state(const double* x, int n) {
  Model model{Field(x, x + n), {}, {x[1], x[2]}, 0};
  ADJOIN_CHECKPOINT(3)
  while (model.count < 8) {
    model.height = squashed(model.height, model.gains[model.count++ % 2]);
    model.history.push_back(model.height[model.count % n]);
    model.height[0] += 0.2 * model.history[model.history.size() / 2];
  }
  model.gains[0] = 0;
  return model.history[2] * model.history.back() + model.height[0];
}

double nested_loops(const double* x, int n) {
  double total = 0;
  for (int shot = 0; shot < 2; ++shot) {
    Field u(x, x + n);
    ADJOIN_CHECKPOINT(2)
    for (int day = 0; day < 4 + shot; ++day) {
      const double sun = u[day % n];
      ADJOIN_CHECKPOINT(2)
      for (int hour = 0; hour < 5; ++hour) {
        for (int i = 1; i < n; ++i) u[i] += 0.1 * std::cos(u[i - 1] * sun + total);
      }
    }
    total += 0.1 * u[n - 1] * u[2];
  }
  return total;
}

double noisy(const double* x, int) {
  std::mt19937 generator(5);
  std::normal_distribution<double> noise;
  double price = x[0];
  const double drift = x[1], spread = x[4];
  ADJOIN_CHECKPOINT(3)
  for (int step = 0; step < 15; ++step) price *= 1 + 0.02 * drift + 0.1 * spread * noise(generator);
  return price * noise(generator);
}

double one_after_another(const double* x, int n) {
  Field u(x, x + n), next(n);
  double total = 0;
  for (int round = 0; round < 2; ++round) {
    ADJOIN_CHECKPOINT(2)
    for (int step = 0; step < 3; ++step) {
      diffuse(u.data(), next.data(), n, 0.2);
      u.swap(next);
    }
    ADJOIN_CHECKPOINT(2)
    for (int i = 0; i < n; ++i) total = std::sin(total + u[i]);
  }
  return total;
}

double f(const double* x, int n) {
  return swapped_vectors(x, n) + swapped_pointers(x, n) + growing_state(x, n) + nested_loops(x, n) +
         noisy(x, n) + one_after_another(x, n);
}

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

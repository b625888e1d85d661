// The misfit of a chain of coupled pendulums under RK4, by its initial state and its constants.
// It tests what a time loop keeps of work vectors that each stage overwrites.
#pragma once

#include <cmath>
#include <vector>

namespace pendulums {

/// The parameters are the initial state, which is angles[count] and velocities[count], then
/// gravity[count], which is g over each length, and springs[count - 1].
struct Data {
  int count, steps;
  double dt, damping;
  std::vector<double> observed;  // [steps, count]: the angles after each step
};

template <class T>
void rates(const Data& data, const T* constants, const std::vector<T>& state,
           std::vector<T>& result) {
  const int count = data.count;
  const T* gravity = constants;
  const T* springs = constants + count;
  for (int i = 0; i < count; ++i) {
    const T& velocity = state[count + i];
    T acceleration = -gravity[i] * std::sin(state[i]) - data.damping * velocity;
    if (i > 0) acceleration += springs[i - 1] * (state[i - 1] - state[i]);
    if (i < count - 1) acceleration += springs[i] * (state[i + 1] - state[i]);
    result[i] = velocity;
    result[count + i] = acceleration;
  }
}

template <class T>
T misfit(const Data& data, const T* theta) {
  const int size = 2 * data.count;
  const double dt = data.dt;
  const T* constants = theta + size;
  std::vector<T> state(theta, theta + size), trial(size), k1(size), k2(size), k3(size), k4(size);
  T total = 0.0;
  for (int t = 0; t < data.steps; ++t) {
    rates(data, constants, state, k1);
    for (int i = 0; i < size; ++i) trial[i] = state[i] + 0.5 * dt * k1[i];
    rates(data, constants, trial, k2);
    for (int i = 0; i < size; ++i) trial[i] = state[i] + 0.5 * dt * k2[i];
    rates(data, constants, trial, k3);
    for (int i = 0; i < size; ++i) trial[i] = state[i] + dt * k3[i];
    rates(data, constants, trial, k4);
    for (int i = 0; i < size; ++i) state[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);

    for (int i = 0; i < data.count; ++i) {
      const T residual = state[i] - data.observed[t * data.count + i];
      total += 0.5 * dt * residual * residual;
    }
  }
  return total;
}

/// Both return `misfit` and add its gradient to `d_theta`.
double misfit_grad(const Data& data, const double* theta, double* d_theta);
double manual_grad(const Data& data, const double* theta, double* d_theta);

}  // namespace pendulums

// Backpropagation through time. Only the states are kept: the slope of tanh follows from them, and
// the output layer runs once, in the backward sweep.
#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "kernels.h"
#include "recurrent.h"

namespace recurrent {

using kernels::add_scaled;
using kernels::dot;

double manual_grad(const Data& data, const double* theta, double* d_theta) {
  const int features = data.features, hidden = data.hidden;
  const int w_in = 0, w_state = hidden * features;  // Offsets into theta and d_theta.
  const int bias = w_state + hidden * hidden, w_out = bias + hidden;

  const auto states = std::make_unique_for_overwrite<double[]>((data.steps + 1) * hidden);
  std::fill_n(states.get(), hidden, 0.0);
  for (int t = 0; t < data.steps; ++t) {
    const double* x = &data.sequence[t * features];
    const double* before = &states[t * hidden];
    double* after = &states[(t + 1) * hidden];
    for (int h = 0; h < hidden; ++h)
      after[h] = theta[bias + h] + dot(theta + w_in + h * features, x, features) +
                 dot(theta + w_state + h * hidden, before, hidden);
    for (int h = 0; h < hidden; ++h) after[h] = std::tanh(after[h]);
  }

  std::vector<double> d_state(hidden), d_drive(hidden);
  double total = 0;
  for (int t = data.steps - 1; t >= 0; --t) {
    const double* x = &data.sequence[t * features];
    const double* before = &states[t * hidden];
    const double* after = before + hidden;
    for (int f = 0; f < features; ++f) {
      const int row = w_out + f * hidden;
      const double error = dot(theta + row, after, hidden) - x[features + f];
      total += 0.5 * error * error;
      add_scaled(error, after, d_theta + row, hidden);
      add_scaled(error, theta + row, d_state.data(), hidden);
    }

    for (int h = 0; h < hidden; ++h) {
      d_drive[h] = d_state[h] * (1 - after[h] * after[h]);
      d_state[h] = 0;
      d_theta[bias + h] += d_drive[h];
    }
    for (int h = 0; h < hidden; ++h) {
      const int row = w_state + h * hidden;
      add_scaled(d_drive[h], x, d_theta + w_in + h * features, features);
      add_scaled(d_drive[h], before, d_theta + row, hidden);
      add_scaled(d_drive[h], theta + row, d_state.data(), hidden);
    }
  }
  return total;
}

}  // namespace recurrent

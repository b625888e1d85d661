#include "model.h"

#include <adjoin/adjoin.h>

#include <cmath>
#include <vector>

namespace network {

/// One lane for each output.
using Column = adjoin::Lanes<double, features>;

void apply(const Dense& layer, const double* in, int inputs, double* out, int outputs) {
  for (int o = 0; o < outputs; ++o) {
    double sum = layer.b[o];
    for (int i = 0; i < inputs; ++i) sum += layer.w[o * inputs + i] * in[i];
    out[o] = std::tanh(sum);
  }
}

void evaluate(const Weights& weights, const double* x, double* y) {
  const int hidden = int(weights.fc1.b.size());
  std::vector<double> units(hidden);
  apply(weights.fc1, x, features, units.data(), hidden);
  apply(weights.fc2, units.data(), hidden, y, features);
}

ADJOIN_REVERSE(evaluate, x, y, width = features)
void evaluate_reverse(const Weights& weights, const double* x, Column* d_x, double* y, Column* d_y);

void evaluate_jacobian(const Weights& weights, const double* x, double* y, double* jacobian) {
  Column d_x[features] = {}, d_y[features] = {};
  for (int r = 0; r < features; ++r) d_y[r][r] = 1;
  evaluate_reverse(weights, x, d_x, y, d_y);
  for (int r = 0; r < features; ++r)
    for (int c = 0; c < features; ++c) jacobian[r * features + c] = d_x[c][r];
}

double loss(const Weights& weights, const double* x, const double* target, int batch) {
  double total = 0;
  for (int n = 0; n < batch; ++n) {
    double y[features], jacobian[features * features];
    evaluate_jacobian(weights, x + n * features, y, jacobian);
    for (int i = 0; i < features * features; ++i) {
      const double error = jacobian[i] - target[i];
      total += error * error;
    }
  }
  return total / batch;
}

// This passes through evaluate_reverse, so it is reverse mode over batched reverse mode.
ADJOIN_GRADIENT(loss, weights, x)
double loss_grad(const Weights& weights, Weights& d_weights, const double* x, double* d_x,
                 const double* target, int batch);

}  // namespace network

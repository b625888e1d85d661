#include "recurrent.h"

#include <adjoin/adjoin.h>

#include <cmath>
#include <vector>

namespace recurrent {

double loss(const Data& data, const double* theta) {
  const int features = data.features, hidden = data.hidden;
  const double* w_in = theta;
  const double* w_state = w_in + hidden * features;
  const double* bias = w_state + hidden * hidden;
  const double* w_out = bias + hidden;

  std::vector<double> state(hidden), drive(hidden);
  double total = 0;
  for (int t = 0; t < data.steps; ++t) {
    for (int h = 0; h < hidden; ++h) {
      double sum = bias[h];
      for (int f = 0; f < features; ++f)
        sum += w_in[h * features + f] * data.sequence[t * features + f];
      for (int g = 0; g < hidden; ++g) sum += w_state[h * hidden + g] * state[g];
      drive[h] = sum;
    }
    for (int h = 0; h < hidden; ++h) state[h] = std::tanh(drive[h]);

    for (int f = 0; f < features; ++f) {
      double prediction = 0;
      for (int h = 0; h < hidden; ++h) prediction += w_out[f * hidden + h] * state[h];
      const double error = prediction - data.sequence[(t + 1) * features + f];
      total += 0.5 * error * error;
    }
  }
  return total;
}

ADJOIN_GRADIENT(loss, theta)
double loss_grad(const Data& data, const double* theta, double* d_theta);

ADJOIN_FORWARD(loss, theta, return)
double loss_forward(const Data& data, const double* theta, const double* d_theta, double& d_loss);

ADJOIN_FORWARD(loss, theta, return, width = batch::width)
double loss_batched_forward(const Data& data, const double* theta, const batch::Lanes* d_theta,
                            batch::Lanes& d_loss);

ADJOIN_REVERSE(loss, theta, return, width = batch::width)
double loss_batched_reverse(const Data& data, const double* theta, batch::Lanes* d_theta,
                            const batch::Lanes& d_loss);

}  // namespace recurrent

// The squared error of a dense tanh recurrent network that predicts the next item of a sequence.
// It tests the caching of a state that each step overwrites, and the adjoints of matrix products.
#pragma once

#include <vector>

#include "batch.h"

namespace recurrent {

/// The parameters are w_in[hidden, features], w_state[hidden, hidden], bias[hidden] and
/// w_out[features, hidden].
struct Data {
  int steps, features, hidden;
  std::vector<double> sequence;  // [steps + 1, features]
};

double loss(const Data& data, const double* theta);

/// Both return `loss` and add its gradient to `d_theta`.
double loss_grad(const Data& data, const double* theta, double* d_theta);
double manual_grad(const Data& data, const double* theta, double* d_theta);

/// Adjoin's other sweeps, which show what a batch costs.
double loss_forward(const Data& data, const double* theta, const double* d_theta, double& d_loss);
double loss_batched_forward(const Data& data, const double* theta, const batch::Lanes* d_theta,
                            batch::Lanes& d_loss);
double loss_batched_reverse(const Data& data, const double* theta, batch::Lanes* d_theta,
                            const batch::Lanes& d_loss);

}  // namespace recurrent

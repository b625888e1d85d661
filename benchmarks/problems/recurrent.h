// The squared error of a dense tanh recurrent network that predicts the next item of a sequence.
// It tests the caching of a state that each step overwrites, and the adjoints of matrix products.
#pragma once

#include <vector>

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

}  // namespace recurrent

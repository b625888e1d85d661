// A loss on the Jacobian of a two-layer tanh network, and the gradient of that loss.
#pragma once

#include <vector>

namespace network {

/// The network maps this many values to as many.
inline constexpr int features = 6;

struct Dense {
  std::vector<double> w;  // [out, in]
  std::vector<double> b;  // [out]
};

struct Weights {
  Dense fc1, fc2;
};

/// Sets `y` to the network's output for one sample, and `jacobian`, row-major, to its Jacobian.
void evaluate_jacobian(const Weights& weights, const double* x, double* y, double* jacobian);

/// The mean squared distance from `target` of the Jacobian at each row of `x`.
double loss(const Weights& weights, const double* x, const double* target, int batch);

/// Returns `loss`, and adds its gradient to `d_weights` and `d_x`.
double loss_grad(const Weights& weights, Weights& d_weights, const double* x, double* d_x,
                 const double* target, int batch);

}  // namespace network

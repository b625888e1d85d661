// The negative log-likelihood of a mixture of Gaussians with diagonal covariances, less a constant.
// It tests whether the two sweeps fuse, so that memory does not grow with the number of points.
#pragma once

#include <vector>

namespace mixture {

/// The parameters are logits[components], then means and log_scales, each [components, dimensions].
struct Data {
  int points, components, dimensions;
  std::vector<double> x;  // [points, dimensions]
};

double loss(const Data& data, const double* theta);

/// Both return `loss` and add its gradient to `d_theta`.
double loss_grad(const Data& data, const double* theta, double* d_theta);
double manual_grad(const Data& data, const double* theta, double* d_theta);

}  // namespace mixture

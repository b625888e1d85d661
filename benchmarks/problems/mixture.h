// The negative log-likelihood of a mixture of Gaussians with diagonal covariances, less a constant.
// It tests whether the two sweeps fuse, so that memory does not grow with the number of points.
#pragma once

#include <vector>

#include "batch.h"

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

/// Adjoin's other sweeps, which show what a batch costs.
double loss_forward(const Data& data, const double* theta, const double* d_theta, double& d_loss);
double loss_batched_forward(const Data& data, const double* theta, const batch::Lanes* d_theta,
                            batch::Lanes& d_loss);
double loss_batched_reverse(const Data& data, const double* theta, batch::Lanes* d_theta,
                            const batch::Lanes& d_loss);

}  // namespace mixture

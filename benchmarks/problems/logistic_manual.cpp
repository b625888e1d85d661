// One pass over the data: each row joins the gradient while it is still in the processor's cache,
// and the loss and its slope share one exponential.
#include <algorithm>
#include <cmath>

#include "kernels.h"
#include "logistic.h"

namespace logistic {

using kernels::add_scaled;
using kernels::dot;

double manual_grad(const Data& data, const double* theta, double* d_theta) {
  const int features = data.features;
  const double mean = 1.0 / data.samples;
  double total = 0;
  for (int s = 0; s < data.samples; ++s) {
    const double* row = &data.x[s * features];
    const double z = -data.labels[s] * (theta[features] + dot(theta, row, features));
    const double small = std::exp(-std::abs(z));
    total += std::max(z, 0.0) + std::log1p(small);

    const double d_score = -data.labels[s] * mean * (z > 0 ? 1 : small) / (1 + small);
    add_scaled(d_score, row, d_theta, features);
    d_theta[features] += d_score;
  }
  add_scaled(data.ridge, theta, d_theta, features);
  return total * mean + 0.5 * data.ridge * dot(theta, theta, features);
}

}  // namespace logistic

#include "logistic.h"

#include <adjoin/adjoin.h>

#include <cmath>

namespace logistic {

/// log(1 + exp(z)), without overflow.
double softplus(double z) { return z > 0 ? z + std::log1p(std::exp(-z)) : std::log1p(std::exp(z)); }

double loss(const Data& data, const double* theta) {
  const int features = data.features;
  double total = 0;
  for (int s = 0; s < data.samples; ++s) {
    double score = theta[features];
    for (int f = 0; f < features; ++f) score += theta[f] * data.x[s * features + f];
    total += softplus(-data.labels[s] * score);
  }

  double norm2 = 0;
  for (int f = 0; f < features; ++f) norm2 += theta[f] * theta[f];
  return total / data.samples + 0.5 * data.ridge * norm2;
}

ADJOIN_GRADIENT(loss, theta)
double loss_grad(const Data& data, const double* theta, double* d_theta);

}  // namespace logistic

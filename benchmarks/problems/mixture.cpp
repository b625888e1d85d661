#include "mixture.h"

#include <adjoin/adjoin.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace mixture {

double log_sum_exp(const double* x, int n) {
  double largest = x[0];
  for (int i = 1; i < n; ++i) largest = std::max(largest, x[i]);
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += std::exp(x[i] - largest);
  return largest + std::log(sum);
}

double loss(const Data& data, const double* theta) {
  const int components = data.components, dimensions = data.dimensions;
  const double* logits = theta;
  const double* means = logits + components;
  const double* log_scales = means + components * dimensions;

  std::vector<double> inverse_scales(components * dimensions), log_peaks(components);
  for (int c = 0; c < components; ++c) {
    log_peaks[c] = logits[c];
    for (int j = 0; j < dimensions; ++j) {
      inverse_scales[c * dimensions + j] = std::exp(-log_scales[c * dimensions + j]);
      log_peaks[c] -= log_scales[c * dimensions + j];
    }
  }

  std::vector<double> log_densities(components);
  double likelihood = 0;
  for (int p = 0; p < data.points; ++p) {
    for (int c = 0; c < components; ++c) {
      double distance2 = 0;
      for (int j = 0; j < dimensions; ++j) {
        const double offset = data.x[p * dimensions + j] - means[c * dimensions + j];
        const double z = offset * inverse_scales[c * dimensions + j];
        distance2 += z * z;
      }
      log_densities[c] = log_peaks[c] - 0.5 * distance2;
    }
    likelihood += log_sum_exp(log_densities.data(), components);
  }
  return data.points * log_sum_exp(logits, components) - likelihood;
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

}  // namespace mixture

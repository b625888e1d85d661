// With z the standardised offset and g a component's share of a point, the gradient needs only the
// sums of g, g z and g z^2 over the points, so one pass finds it.
#include <algorithm>
#include <cmath>
#include <vector>

#include "mixture.h"

namespace mixture {

namespace {

/// Replaces `x` by its softmax and returns its log-sum-exp.
double normalize(std::vector<double>& x) {
  const double largest = *std::max_element(x.begin(), x.end());
  double sum = 0;
  for (double& value : x) sum += value = std::exp(value - largest);
  const double scale = 1 / sum;
  for (double& value : x) value *= scale;
  return largest + std::log(sum);
}

}  // namespace

double manual_grad(const Data& data, const double* theta, double* d_theta) {
  const int components = data.components, dimensions = data.dimensions;
  const int size = components * dimensions;
  const double* means = theta + components;
  const double* log_scales = means + size;

  std::vector<double> inverse_scales(size), log_peaks(theta, theta + components);
  for (int c = 0; c < components; ++c)
    for (int i = c * dimensions; i < (c + 1) * dimensions; ++i) {
      inverse_scales[i] = std::exp(-log_scales[i]);
      log_peaks[c] -= log_scales[i];
    }

  std::vector<double> z(size), shares(components), mass(components), first(size), second(size);
  double likelihood = 0;
  for (int p = 0; p < data.points; ++p) {
    const double* x = &data.x[p * dimensions];
    for (int c = 0; c < components; ++c) {
      const int row = c * dimensions;
      double distance2 = 0;
#pragma omp simd reduction(+ : distance2)
      for (int j = 0; j < dimensions; ++j) {
        const double standardised = (x[j] - means[row + j]) * inverse_scales[row + j];
        z[row + j] = standardised;
        distance2 += standardised * standardised;
      }
      shares[c] = log_peaks[c] - 0.5 * distance2;
    }
    likelihood += normalize(shares);

    for (int c = 0; c < components; ++c) {
      const double share = shares[c];
      mass[c] += share;
#pragma omp simd
      for (int i = c * dimensions; i < (c + 1) * dimensions; ++i) {
        const double standardised = z[i], weighted = share * standardised;
        first[i] += weighted;
        second[i] += weighted * standardised;
      }
    }
  }

  std::vector<double> weights(theta, theta + components);
  const double log_total = normalize(weights);
  double* d_means = d_theta + components;
  double* d_log_scales = d_means + size;
  for (int c = 0; c < components; ++c) {
    d_theta[c] += data.points * weights[c] - mass[c];
    for (int i = c * dimensions; i < (c + 1) * dimensions; ++i) {
      d_means[i] -= first[i] * inverse_scales[i];
      d_log_scales[i] += mass[c] - second[i];
    }
  }
  return data.points * log_total - likelihood;
}

}  // namespace mixture

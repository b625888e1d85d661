// All lanes add to the same weights, which an inner loop walks along while it carries a sum.
// shows: terms.sums()
// builds: sanitized native narrower twice
#include <cmath>
#include <vector>

#include "harness.h"

double f(const double* x, int n) {
  double total = 0;
  for (int sample = 0; sample < n + 3; ++sample) {
    std::vector<double> features(n);
    double feature = 0.1 * sample;
    for (int j = 0; j < n; ++j) features[j] = feature = std::cos(feature + x[0]);
    double score = 0;
    for (int j = 0; j < n; ++j) score += x[j] * features[j];
    total += std::tanh(0.3 * score);
  }
  return total;
}

const Points points = {{.x = {0.6}},
                       {.x = {0.6, -0.8, 1.1, 0.2, -0.3, -1.2, 0.9, 0.4, -0.5, 0.7, 0.3}}};

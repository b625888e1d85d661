// Each lane walks along a row of a matrix, and keeps a buffer that is declared outside its loop.
// shows: adjoin::Tile<
// builds: sanitized native narrower twice
#include <algorithm>
#include <cmath>
#include <vector>

#include "harness.h"

double f(const double* x, int n) {
  const int rows = n + 2, classes = 3;
  std::vector<double> data(rows * n), scores(classes);
  for (int k = 0; k < rows * n; ++k) data[k] = 0.3 * std::sin(1.0 + k * k);
  double loss = 0;
  for (int row = 0; row < rows; ++row) {
    for (int c = 0; c < classes; ++c) {
      double distance = 0;
      for (int j = 0; j < n; ++j) {
        const double offset = data[row * n + j] - x[j];
        distance += offset * offset;
      }
      scores[c] = (c + row) % classes - 0.02 * (c + 1) * distance;
    }
    double best = scores[0];
    for (int c = 1; c < classes; ++c) best = std::max(best, scores[c]);
    double sum = 0;
    for (int c = 0; c < classes; ++c) sum += std::exp(scores[c] - 0.5 * best);
    loss += std::log(sum);
  }
  return loss;
}

const Points points = {{.x = {0.6}},
                       {.x = {0.6, -0.8, 1.1, 0.2, -0.3, -1.2}},
                       {.x = {-0.6, -0.8, 1.1, 0.2, -0.3, -1.2, 0.9, 0.4, -0.5, 0.7, 0.3, -0.9,
                              -0.2, 1.3, 0.8, -0.4, 0.5}}};

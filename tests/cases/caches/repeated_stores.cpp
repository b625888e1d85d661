// What each row reads is saved once, before the rows, and only if there are any.
#include <cmath>
#include <vector>

#include "harness.h"

double f(const double* x, int n) {
  const int width = n / 2, no_rows = n / 100;
  std::vector<double> state(x, x + width), next(width), missing(no_rows);
  double total = 0;
  for (int step = 0; step < n; ++step) {
    for (int i = 0; i < width; ++i) {
      double sum = 0;
      for (int j = 0; j < width; ++j) sum += x[i + j] * state[j];
      for (int j = 0; j < width; ++j) sum += x[i] * std::tanh(state[j] * x[j] + 0.5);
      next[i] = std::sin(sum);
    }
    for (int i = 0; i < no_rows; ++i)
      for (int j = 0; j < width; ++j) total += x[i] * missing[j];
    for (int i = 0; i < no_rows; ++i) missing[i] = total;
    for (int i = 0; i < width; ++i) state[i] = 0.5 * next[i];
  }
  return total + state[0] * state[width - 1];
}

const Points points = {{.x = {0.6, -0.8, 0.3, 0.4, 0.2, -0.3}}};

// One cache serves all reads of an array between two writes of it, and no others.
#include <cmath>
#include <vector>

#include "harness.h"

double f(const double* x, int n) {
  std::vector<double> state(x, x + n), next(n);
  double total = 0;
  for (int step = 1; step < n; ++step) {
    for (int i = 0; i < n; ++i) {
      next[i] = 0.1;
      for (int j = 0; j < n; ++j) next[i] += 0.3 * x[(i + j) % n] * state[j];
    }
    for (int i = 0; i < n; ++i) state[i] = std::tanh(next[i]);
    for (int i = 0; i < n; ++i) {
      if (i > 0) total += x[0] * state[i - 1];
      if (i < n - 1) total += x[1] * state[i + 1];
    }
  }
  for (int step = 0; step < n; ++step) {
    for (int i = 0; i < n; ++i) total += x[i] * state[i];
    for (int i = 1; i < n; ++i) state[i] = std::tanh(state[i] + x[i]);
    for (int i = 0; i < n; ++i) total += x[2] * state[i];  // state[0] is not among those written.
    for (int i = 0; i < n; ++i) next[i] = std::exp(0.2 * state[i]);
    next[1] *= x[3];
    for (int i = 0; i < n; ++i) total += x[i] * next[i];
    state[0] += 0.1 * next[2];
  }
  return total;
}

const Points points = {{.x = {0.6, -0.8, 0.3, 0.4}}};

// Every row reads the same overwritten vector, which is cached once for each step.
#include <cmath>

#include "harness.h"

double f(const double* x, int n) {
  const int size = n / 3;
  double state[] = {x[9], 0.5, -0.5}, next[3];
  for (int step = 0; step < 4; ++step) {
    for (int i = 0; i < size; ++i) {
      double sum = 0;
      for (int j = 0; j < size; ++j) sum += x[3 * i + j] * state[j];
      next[i] = std::tanh(sum);
    }
    for (int i = 0; i < size; ++i)
      for (int j = i; j < size; ++j) state[j] += 0.3 * next[i] * x[j];
  }
  return state[0] * state[1] + state[2];
}

const Points points = {{.x = {0.6, -0.8, 1.1, 0.4, 0.9, -0.3, 0.2, 0.7, -0.5, 0.8}}};

// A function that stays a call is used with active and constant arguments, in a loop.
#include <cmath>

#include "harness.h"

const double offsets[] = {0.3, -0.2, 0.5};

__attribute__((noinline)) double absorb(double* state, const double* input, double rate) {
  double local[2] = {state[0] * rate, input[1]};
  for (int i = 0; i < 3; ++i) state[i] = std::sin(state[i] * input[i]) + local[i % 2];
  return state[2] * rate;
}

double f(const double* x, int) {
  double state[] = {x[0], 1, x[1]}, constants[] = {1, 2, 3}, sum = 0;
  for (int step = 0; step < 3; ++step) {
    sum += absorb(state, x, 0.5) * absorb(constants, offsets, 0.25);
#pragma omp simd
    for (int i = 0; i < 3; ++i) state[i] *= 0.9;
    sum += absorb(state, offsets, x[2]);
  }
  return sum;
}

const Points points = {{.x = {0.6, -0.8, 1.1}}};

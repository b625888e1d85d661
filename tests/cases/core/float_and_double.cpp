// Values pass through float and back; finite differences cannot resolve that.
#include <cmath>

#include "harness.h"

float square(float v) { return v * v; }

double f(const double* x, int) {
  float a = static_cast<float>(x[0]);
  float product = a * x[1];
  double wide = square(product);
  a += 0.5f;
  return wide + std::sin(a) * x[1];
}

const Points points = {{.x = {0.75, 1.25},
                        .gradient = {2 * 0.75 * 1.25 * 1.25 + 1.25 * std::cos(1.25),
                                     2 * 0.75 * 0.75 * 1.25 + std::sin(1.25)},
                        .tolerance = 1e-5}};

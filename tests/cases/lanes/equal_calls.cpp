// A call stays equal to itself, though one loop could use a vector form and the other not.
// builds: native
#include <adjoin/adjoin.h>

#include <cmath>
#include <cstddef>
#include <vector>

#include "check.h"

double at_peak(const double* x, int n) {
  double peak = 0, total = 0;
  for (int i = 0; i < n; ++i) peak = std::fmax(peak, std::exp(x[i]));
  for (int i = 0; i < n; ++i)
    if (std::exp(x[i]) == peak) total += std::sin(x[i]);
  return total;
}

double at_farthest(const double* x, int n) {
  double farthest = 0, total = 0;
  for (int i = 0; i < n; ++i)
    farthest = std::fmax(farthest, x[2 * i] * x[2 * i] + x[2 * i + 1] * x[2 * i + 1]);
  for (int i = 0; i < n; ++i)
    if (x[2 * i] * x[2 * i] + x[2 * i + 1] * x[2 * i + 1] >= farthest) total += std::sin(x[2 * i]);
  return total;
}

double roots(const double* x, const double* cubes, int n) {
  double total = 0;
  for (int i = 0; i < n; ++i) total += std::sin(x[i]) * std::floor(std::cbrt(cubes[i]));
  return total;
}

// The inner bound wraps around when nothing runs.
double rows(const double* x, std::size_t n, std::size_t passes, std::size_t m) {
  double total = 0;
  for (std::size_t i = 0; i < n; ++i) {
    double state = 1;
    for (std::size_t k = 0; k < passes; ++k)
      for (std::size_t j = 0; j < m - 1; ++j) state = std::sin(state * x[i * m + j]);
    total += state;
  }
  return total;
}

ADJOIN_GRADIENT(at_peak, x)
double at_peak_grad(const double* x, double* d_x, int n);
ADJOIN_FORWARD(rows, x, return)
double rows_forward(const double* x, const double* d_x, std::size_t n, std::size_t passes,
                    std::size_t m, double& d_result);

ADJOIN_GRADIENT(at_farthest, x)
double at_farthest_grad(const double* x, double* d_x, int n);
ADJOIN_GRADIENT(roots, x)
double roots_grad(const double* x, double* d_x, const double* cubes, int n);

void check_ties() {
  std::vector<double> x(64), d_x(64), cubes(64);
  for (int trial = 0; trial < 200; ++trial) {
    for (int i = 0; i < 64; ++i) x[i] = std::sin(1.0 + trial * 64 + i * i);
    d_x.assign(64, 0);
    const double value = at_farthest_grad(x.data(), d_x.data(), 32);
    double slope = 0;
    for (const double each : d_x) slope += each;
    if (value != 0) CHECK_NEAR(slope, std::sqrt(1 - value * value));
  }
  for (int i = 0; i < 64; ++i) cubes[i] = i * i * i;
  CHECK_NEAR(roots_grad(x.data(), d_x.data(), cubes.data(), 64), roots(x.data(), cubes.data(), 64));
}

int main() {
  check_ties();
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> x(9, -1), d_x(9);
    x[3] = 0.0137 * trial;
    CHECK_NEAR(at_peak_grad(x.data(), d_x.data(), 9), std::sin(x[3]));
    CHECK_NEAR(d_x[3], std::cos(x[3]));
  }
  const double x = 1, d_x = 1;
  double slope = 0;
  CHECK(rows_forward(&x, &d_x, 3, 0, 0, slope) == 3);
  return check::status();
}

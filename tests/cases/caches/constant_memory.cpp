// A sum over independent points, and a linear time loop, need no memory that grows with the loop.
#include <adjoin/adjoin.h>

#include <cmath>
#include <cstdlib>
#include <new>
#include <vector>

#include "check.h"

std::size_t cache_bytes = 0;

// Caches are the only over-aligned allocations here.
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  cache_bytes += bytes;
  const auto step = static_cast<std::size_t>(alignment);
  return std::aligned_alloc(step, (bytes + step - 1) / step * step);
}
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }

double fit(const double* w, int d, int points) {
  std::vector<double> work(d);
  double total = 0;
  for (int p = 0; p < points; ++p) {
    for (int j = 0; j < d; ++j) work[j] = std::exp(w[j]);
    double product = 1;
    for (int j = 0; j < d; ++j) product *= work[j];
    total += product;
  }
  return total / points;
}

ADJOIN_GRADIENT(fit, w)
double fit_gradient(const double* w, double* dw, int d, int points);

void rotate(double* u, int steps) {
  for (int step = 0; step < steps; ++step) {
    const double first = u[0];
    u[0] = -u[1];
    u[1] = first;
  }
}

ADJOIN_REVERSE(rotate, u)
void rotate_reverse(double* u, double* du, int steps);

int main() {
  const double w[] = {0.25, -0.5, 1};
  double dw[3] = {};
  CHECK_NEAR(fit_gradient(w, dw, 3, 100000), std::exp(0.75));
  for (const double slope : dw) CHECK_WITHIN(slope, std::exp(0.75), 1e-9);
#ifndef UNOPTIMIZED
  CHECK(cache_bytes < 10000);
#endif

  cache_bytes = 0;
  adjoin::release_memory();
  double u[] = {2, 3}, du[] = {1, 10};
  rotate_reverse(u, du, 100001);
  CHECK(du[0] == 10 && du[1] == -1);
#ifndef UNOPTIMIZED
  CHECK(cache_bytes == 0);
#endif
  return check::status();
}

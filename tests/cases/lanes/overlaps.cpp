// Only the run can tell whether a stencil works in place, and so whether its order matters.
// shows: ReversedStencil
// builds: sanitized native narrower twice
#include <cmath>
#include <vector>

#include "harness.h"

void relax(const double* from, double* to, int n) {
  for (int i = 2; i < n - 1; ++i)
    to[i] = 0.4 * std::sin(from[i - 2]) + 0.3 * from[i] * from[i + 1] + 0.2 * from[i - 1];
}

double f(const double* x, int n) {
  std::vector<double> memory(3 * n);
  for (int i = 0; i < n; ++i) memory[i] = memory[n + i] = x[i];
  double total = 0;
  const int shifts[] = {0, 1, 3, n, 2 * n};
  for (const int shift : shifts) {
    relax(memory.data(), memory.data() + shift, n);
    relax(memory.data() + shift, memory.data(), n);
    for (int i = 0; i < n; ++i) total += memory[i] * (i % 4 + 1);
  }
  return total;
}

const Points points = {{.x = {0.6, 0.1}},
                       {.x = {0.6, -0.8, 1.1, 0.2}},
                       {.x = {0.6, -0.8, 1.1, 0.2, -0.3, -1.2, 0.9, 0.4, 0.3, -0.1, 0.5}},
                       {.x = {-0.6, -0.8, 1.1, 0.2, -0.3, -1.2, 0.9,  0.4,  -0.5, 0.7, 0.3,
                              -0.9, -0.2, 1.3, 0.8, -0.4, 0.5,  -0.7, 0.25, 0.1,  0.6, -0.35}}};

// The smallest useful sample: the gradient of a loop that overwrites its state.
#include <adjoin/adjoin.h>

#include <cmath>
#include <cstdio>

double relax(double start, const double* gain, int n) {
  double u = start;
  for (int i = 0; i < n; ++i) u = gain[i] * std::sin(u);
  return u;
}

ADJOIN_GRADIENT(relax, start, gain)
double relax_grad(double start, double& d_start, const double* gain, double* d_gain, int n);

int main() {
  const double gain[] = {0.5, -1.25};
  double d_start = 0, d_gain[] = {0, 0};  // A gradient is added to its shadows.
  const double u = relax_grad(0.3, d_start, gain, d_gain, 2);
  std::printf("u = %.6f\nd_start = %.6f\nd_gain = %.6f %.6f\n", u, d_start, d_gain[0], d_gain[1]);
}

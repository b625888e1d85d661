// Single precision has twice the lanes, unless the loop also needs wider numbers.
// shows: adjoin::Pack<float, double>
// builds: sanitized native narrower
#include <adjoin/adjoin.h>

#include <cmath>
#include <vector>

#include "check.h"

float narrow(const float* x, int n) {
  float total = 0;
  for (int i = 0; i < n; ++i)
    if (x[i] > 0) total += std::log(x[i]) * std::exp(x[i]) * float(i);
  return total;
}

double mixed(const float* x, long n) {
  double total = 0;
  for (long i = 0; i < n; ++i) total += std::sin(x[i]) * std::sqrt(1.0 + double(i));
  return total;
}

ADJOIN_GRADIENT(narrow, x)
float narrow_grad(const float* x, float* d_x, int n);
ADJOIN_GRADIENT(mixed, x)
double mixed_grad(const float* x, float* d_x, long n);

int main() {
  for (int n = 0; n < 36; ++n) {
    std::vector<float> x(n), d_narrow(n), d_mixed(n);
    for (int i = 0; i < n; ++i) x[i] = std::sin(float(3 * i + 1));
    CHECK_WITHIN(narrow_grad(x.data(), d_narrow.data(), n), narrow(x.data(), n), 1e-4);
    CHECK_WITHIN(mixed_grad(x.data(), d_mixed.data(), n), mixed(x.data(), n), 1e-4);
    for (int i = 0; i < n; ++i) {
      const double at = x[i];
      CHECK_WITHIN(d_narrow[i], at > 0 ? (1 / at + std::log(at)) * std::exp(at) * i : 0, 1e-4);
      CHECK_WITHIN(d_mixed[i], std::cos(at) * std::sqrt(1.0 + i), 1e-5);
    }
  }
  return check::status();
}

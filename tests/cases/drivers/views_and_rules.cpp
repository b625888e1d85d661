// Spans, a restored integer state, and a reverse rule that holds for a Jacobian of any shape.
#include <adjoin/adjoin.h>

#include <cmath>
#include <span>
#include <vector>

#include "check.h"

double quantize(double x) { return std::floor(x); }

ADJOIN_REVERSE_RULE(quantize, x, return)
void quantize_adjoint(double /*x*/, double& dx, double seed) { dx += seed; }

void add_noise(std::span<const double> x, std::span<double> y, unsigned* state,
               std::vector<double> own) {
  *state = *state * 3 + 1;
  own[0] *= x[0];
  for (std::size_t i = 0; i < y.size(); ++i) y[i] += *state * quantize(x[i % x.size()]) + own[0];
}

ADJOIN_JACOBIAN(add_noise, x, y, constant(state[1]))
void noise_jacobian(std::span<const double> x, std::span<double> y, unsigned* state,
                    std::vector<double> own, double* jacobian);

int main() {
  for (int m : {2, 20}) {
    std::vector<double> x(2, 1.5), y(m, 1), jacobian(2 * m);
    unsigned state = 1;
    noise_jacobian(x, y, &state, {2}, jacobian.data());
    CHECK(state == 4);
    for (int i = 0; i < m; ++i) {
      CHECK_NEAR(y[i], 8);
      for (int j = 0; j < 2; ++j) CHECK_NEAR(jacobian[2 * i + j], 4 * (i % 2 == j) + 2 * (j == 0));
    }
  }
  return check::status();
}

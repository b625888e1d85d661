// Each sample's inputs are gathered once for all units, and batched sweeps get lanes of packs.
// shows: adjoin::Lanes<adjoin::Pack<double>, 4>
// shows: _lanes[
// builds: sanitized native twice
#include <cmath>

#include "harness.h"

double f(const double* x, int n) {
  constexpr int inputs = 5;
  const int samples = n / inputs, units = n % inputs + 1;
  double total = 0;
  for (int sample = 0; sample < 3 * samples; ++sample) {
    double output = 0;
    for (int unit = 1; unit < units; ++unit) {
      double drive = 0.1 * sample;
      for (int i = 0; i < inputs; ++i) drive += x[sample % samples * inputs + i] / (unit + i);
      output = std::tanh(drive + output) * x[unit];
    }
    total += std::log(1 + std::exp(output));
  }
  return total;
}

const Points points = {{.x = {0.6, -0.8, 1.1, 0.2, -0.3}},
                       {.x = {0.6, -0.8, 1.1, 0.2, -0.3, -1.2}},
                       {.x = {-0.6, -0.8, 1.1, 0.2, -0.3, -1.2, 0.9, 0.4, -0.5, 0.7, 0.3, -0.9,
                              -0.2, 1.3, 0.8, -0.4, 0.5, -0.7}}};

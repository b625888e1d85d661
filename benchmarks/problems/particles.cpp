#include "particles.h"

#include <adjoin/adjoin.h>

namespace particles {

double pair_energy(double distance2) {
  const double inverse6 = 1 / (distance2 * distance2 * distance2);
  const double taper = 1 - distance2 * (1 / (cutoff * cutoff));
  return 4 * inverse6 * (inverse6 - 1) * taper * taper;
}

double energy(const Data& data, const double* positions) {
  double total = 0;
  for (int i = 0; i < data.count; ++i)
    for (int n = data.starts[i]; n < data.starts[i + 1]; ++n) {
      const int j = data.neighbours[n];
      const double x = positions[3 * i] - positions[3 * j];
      const double y = positions[3 * i + 1] - positions[3 * j + 1];
      const double z = positions[3 * i + 2] - positions[3 * j + 2];
      const double distance2 = x * x + y * y + z * z;
      if (distance2 < cutoff * cutoff) total += pair_energy(distance2);
    }
  return total;
}

ADJOIN_GRADIENT(energy, positions)
double energy_grad(const Data& data, const double* positions, double* d_positions);

ADJOIN_FORWARD(energy, positions, return)
double energy_forward(const Data& data, const double* positions, const double* d_positions,
                      double& d_energy);

ADJOIN_FORWARD(energy, positions, return, width = batch::width)
double energy_batched_forward(const Data& data, const double* positions,
                              const batch::Lanes* d_positions, batch::Lanes& d_energy);

ADJOIN_REVERSE(energy, positions, return, width = batch::width)
double energy_batched_reverse(const Data& data, const double* positions, batch::Lanes* d_positions,
                              const batch::Lanes& d_energy);

}  // namespace particles

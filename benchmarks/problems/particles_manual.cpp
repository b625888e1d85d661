// The usual force loop: one pass, one division for each pair, equal and opposite forces, and the
// outer particle's force summed in registers.

#include "particles.h"

namespace particles {

double manual_grad(const Data& data, const double* __restrict positions,
                   double* __restrict d_positions) {
  constexpr double inverse_cutoff2 = 1 / (cutoff * cutoff);
  double total = 0;
  for (int i = 0; i < data.count; ++i) {
    const double* own = positions + 3 * i;
    double d_x = 0, d_y = 0, d_z = 0;
    for (int n = data.starts[i]; n < data.starts[i + 1]; ++n) {
      const int j = data.neighbours[n];
      const double x = own[0] - positions[3 * j];
      const double y = own[1] - positions[3 * j + 1];
      const double z = own[2] - positions[3 * j + 2];
      const double distance2 = x * x + y * y + z * z;
      if (distance2 >= cutoff * cutoff) continue;

      const double inverse2 = 1 / distance2, inverse6 = inverse2 * inverse2 * inverse2;
      const double taper = 1 - distance2 * inverse_cutoff2;
      const double bare = 4 * inverse6 * (inverse6 - 1);
      total += bare * taper * taper;

      // Twice the slope in distance2, which makes it the factor on the offset.
      const double pull =
          taper * (inverse2 * inverse6 * (24 - 48 * inverse6) * taper - 4 * inverse_cutoff2 * bare);
      d_x += pull * x;
      d_y += pull * y;
      d_z += pull * z;
      d_positions[3 * j] -= pull * x;
      d_positions[3 * j + 1] -= pull * y;
      d_positions[3 * j + 2] -= pull * z;
    }
    d_positions[3 * i] += d_x;
    d_positions[3 * i + 1] += d_y;
    d_positions[3 * i + 2] += d_z;
  }
  return total;
}

}  // namespace particles

// One pass, by the first Piola-Kirchhoff stress of the deformation F, whose determinant is J:
//   P = mu F + (lambda log J - mu) / J * cofactors(F)
// The determinant and the stress share the cofactors.
#include <cmath>

#include "elastic.h"

namespace elastic {

double manual_grad(const Data& data, const double* __restrict positions,
                   double* __restrict d_positions) {
  const double mu = data.mu, lambda = data.lambda;
  double total = 0;
  for (const Element& element : data.elements) {
    const Matrix<double>& rest = element.inverse_rest;
    const Matrix<double> sides = edges(element.nodes, positions);
    Matrix<double> f;
    double stretch = -3;
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j)
        f[i][j] = sides[i][0] * rest[0][j] + sides[i][1] * rest[1][j] + sides[i][2] * rest[2][j];
      stretch += f[i][0] * f[i][0] + f[i][1] * f[i][1] + f[i][2] * f[i][2];
    }
    const Matrix<double> minors = cofactors(f);
    const double ratio = f[0][0] * minors[0][0] + f[0][1] * minors[0][1] + f[0][2] * minors[0][2];
    const double dilation = std::log(ratio);
    total += element.volume * (0.5 * mu * stretch + dilation * (0.5 * lambda * dilation - mu));

    const double shear = element.volume * mu;
    const double pressure = element.volume / ratio * (lambda * dilation - mu);
    for (int i = 0; i < 3; ++i) {
      double stress[3], pulls[3];
      for (int k = 0; k < 3; ++k) stress[k] = shear * f[i][k] + pressure * minors[i][k];
      for (int j = 0; j < 3; ++j) {
        pulls[j] = stress[0] * rest[j][0] + stress[1] * rest[j][1] + stress[2] * rest[j][2];
        d_positions[3 * element.nodes[j + 1] + i] += pulls[j];
      }
      d_positions[3 * element.nodes[0] + i] -= pulls[0] + pulls[1] + pulls[2];
    }
  }
  return total;
}

}  // namespace elastic

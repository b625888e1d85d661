// The neo-Hookean energy of a tetrahedral mesh of finite elements, by the positions of its nodes.
// It tests whether small matrices stay in registers, and scatters through a mesh's connectivity.
#pragma once

#include <array>
#include <cmath>
#include <vector>

namespace elastic {

template <class T>
using Matrix = std::array<std::array<T, 3>, 3>;

struct Element {
  std::array<int, 4> nodes;
  Matrix<double> inverse_rest;  // The inverse of `edges` at rest.
  double volume;                // At rest.
};

/// The parameters are positions[nodes, 3]. No element is inside out.
struct Data {
  double mu, lambda;  // Lamé's constants.
  std::vector<Element> elements;
};

/// The columns run from an element's first node to its other three.
template <class T>
Matrix<T> edges(const std::array<int, 4>& nodes, const T* positions) {
  Matrix<T> result;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j)
      result[i][j] = positions[3 * nodes[j + 1] + i] - positions[3 * nodes[0] + i];
  return result;
}

template <class T>
Matrix<T> multiply(const Matrix<T>& a, const Matrix<double>& b) {
  Matrix<T> product;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) {
      product[i][j] = 0.0;
      for (int k = 0; k < 3; ++k) product[i][j] += a[i][k] * b[k][j];
    }
  return product;
}

template <class T>
T determinant(const Matrix<T>& m) {
  return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) -
         m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
         m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

template <class T>
T energy_density(const Matrix<T>& deformation, double mu, double lambda) {
  T stretch = 0.0;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) stretch += deformation[i][j] * deformation[i][j];
  const T dilation = std::log(determinant(deformation));
  return 0.5 * mu * (stretch - 3) - mu * dilation + 0.5 * lambda * dilation * dilation;
}

template <class T>
T energy(const Data& data, const T* positions) {
  T total = 0.0;
  for (const Element& element : data.elements) {
    const Matrix<T> deformation = multiply(edges(element.nodes, positions), element.inverse_rest);
    total += element.volume * energy_density(deformation, data.mu, data.lambda);
  }
  return total;
}

/// Both return `energy` and add its gradient to `d_positions`.
double energy_grad(const Data& data, const double* positions, double* d_positions);
double manual_grad(const Data& data, const double* positions, double* d_positions);

/// The determinant times the transposed inverse.
inline Matrix<double> cofactors(const Matrix<double>& m) {
  const auto cross = [](const std::array<double, 3>& a, const std::array<double, 3>& b) {
    return std::array{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                      a[0] * b[1] - a[1] * b[0]};
  };
  return {cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])};
}

}  // namespace elastic

// The final misfit of Burgers' equation under Chebyshev collocation, by its initial state.
// It tests products with constant dense matrices, and helpers that return fresh vectors.
#pragma once

#include <vector>

namespace spectral {

/// The parameters are the initial u[points]. Its two ends stay fixed.
struct Data {
  int points, steps;
  double dt, viscosity;
  std::vector<double> first, second;  // [points, points]: the differentiation matrices
  std::vector<double> target;         // [points]
};

template <class T>
std::vector<T> multiply(const std::vector<double>& matrix, const std::vector<T>& u) {
  const int points = int(u.size());
  std::vector<T> product(points);
  for (int i = 0; i < points; ++i) {
    T sum = 0.0;
    for (int j = 0; j < points; ++j) sum += matrix[i * points + j] * u[j];
    product[i] = sum;
  }
  return product;
}

template <class T>
std::vector<T> tendency(const Data& data, const std::vector<T>& u) {
  const std::vector<T> u_x = multiply(data.first, u), u_xx = multiply(data.second, u);
  std::vector<T> u_t(data.points, 0.0);
  for (int i = 1; i < data.points - 1; ++i) u_t[i] = data.viscosity * u_xx[i] - u[i] * u_x[i];
  return u_t;
}

template <class T>
T misfit(const Data& data, const T* initial) {
  const int points = data.points;
  std::vector<T> u(initial, initial + points), midpoint(points);
  for (int t = 0; t < data.steps; ++t) {
    const std::vector<T> k1 = tendency(data, u);
    for (int i = 0; i < points; ++i) midpoint[i] = u[i] + 0.5 * data.dt * k1[i];
    const std::vector<T> k2 = tendency(data, midpoint);
    for (int i = 0; i < points; ++i) u[i] += data.dt * k2[i];
  }

  T total = 0.0;
  for (int i = 0; i < points; ++i) {
    const T residual = u[i] - data.target[i];
    total += 0.5 * residual * residual;
  }
  return total;
}

/// Both return `misfit` and add its gradient to `d_initial`.
double misfit_grad(const Data& data, const double* initial, double* d_initial);
double manual_grad(const Data& data, const double* initial, double* d_initial);

}  // namespace spectral

#include "problems.h"

#include <adjoin/adjoin.h>

#include <cmath>
#include <utility>
#include <vector>

namespace threaded {

double stencil(const double* start, int side, int steps) {
  std::vector<double> a(start, start + side * side), b(a);
  double *u = a.data(), *next = b.data();
  for (int step = 0; step < steps; ++step) {
#pragma omp parallel for
    for (int i = 1; i < side - 1; ++i) {
      for (int j = 1; j < side - 1; ++j) {
        const int c = i * side + j;
        const double flow = u[c - side] + u[c + side] + u[c - 1] + u[c + 1] - 4 * u[c];
        next[c] = u[c] + 0.2 * flow / (1 + flow * flow);
      }
    }
    std::swap(u, next);
  }
  double energy = 0;
#pragma omp parallel for reduction(+ : energy)
  for (int c = 0; c < side * side; ++c) energy += u[c] * u[c];
  return energy;
}

double reduction(const double* weights, const double* samples, int count, int features) {
  double loss = 0;
#pragma omp parallel for reduction(+ : loss)
  for (int i = 0; i < count; ++i) {
    double margin = 0;
    for (int j = 0; j < features; ++j) margin += weights[j] * samples[i * features + j];
    loss += std::log1p(std::exp(-margin));
  }
  return loss;
}

ADJOIN_GRADIENT(stencil, start)
double stencil_grad(const double* start, double* d_start, int side, int steps);

ADJOIN_GRADIENT(reduction, weights)
double reduction_grad(const double* weights, double* d_weights, const double* samples, int count,
                      int features);

}  // namespace threaded

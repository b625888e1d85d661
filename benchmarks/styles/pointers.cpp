#include "pointers.h"

#include <adjoin/adjoin.h>

#include <cmath>

namespace pointers {

double network(const double* theta, const double* x, const double* y, int samples, int inputs,
               int hidden, int outputs) {
  const double* w1 = theta;
  const double* b1 = w1 + hidden * inputs;
  const double* w2 = b1 + hidden;
  const double* b2 = w2 + outputs * hidden;
  double* units = new double[hidden];
  double total = 0;
  for (int s = 0; s < samples; ++s) {
    for (int h = 0; h < hidden; ++h) {
      double sum = b1[h];
      for (int i = 0; i < inputs; ++i) sum += w1[h * inputs + i] * x[s * inputs + i];
      units[h] = sum;
    }
    for (int h = 0; h < hidden; ++h) units[h] = std::tanh(units[h]);
    for (int o = 0; o < outputs; ++o) {
      double sum = b2[o];
      for (int h = 0; h < hidden; ++h) sum += w2[o * hidden + h] * units[h];
      const double error = sum - y[s * outputs + o];
      total += error * error;
    }
  }
  delete[] units;
  return total;
}

ADJOIN_GRADIENT(network, theta)
double network_grad(const double* theta, double* d_theta, const double* x, const double* y,
                    int samples, int inputs, int hidden, int outputs);

double springs(const double* start, int masses, const int* ends, const double* lengths, int springs,
               int steps) {
  constexpr double dt = 0.05;
  double* position = new double[3 * masses];
  double* velocity = new double[3 * masses]();
  for (int i = 0; i < 3 * masses; ++i) position[i] = start[i];
  for (int step = 0; step < steps; ++step) {
    for (int s = 0; s < springs; ++s) {
      const int a = 3 * ends[2 * s], b = 3 * ends[2 * s + 1];
      const double x = position[b] - position[a];
      const double y = position[b + 1] - position[a + 1];
      const double z = position[b + 2] - position[a + 2];
      const double pull = dt * (1 - lengths[s] / std::sqrt(x * x + y * y + z * z));
      velocity[a] += pull * x;
      velocity[a + 1] += pull * y;
      velocity[a + 2] += pull * z;
      velocity[b] -= pull * x;
      velocity[b + 1] -= pull * y;
      velocity[b + 2] -= pull * z;
    }
    for (int i = 0; i < 3 * masses; ++i) position[i] += dt * velocity[i];
  }
  double energy = 0;
  for (int i = 0; i < 3 * masses; ++i) energy += 0.5 * velocity[i] * velocity[i];
  delete[] position;
  delete[] velocity;
  return energy;
}

ADJOIN_GRADIENT(springs, start)
double springs_grad(const double* start, double* d_start, int masses, const int* ends,
                    const double* lengths, int springs, int steps);

double plate(const double* conductivity, const double* start, int side, int steps) {
  double* u = new double[side * side];
  double* flow = new double[side * side];
  for (int k = 0; k < side * side; ++k) u[k] = start[k];
  for (int step = 0; step < steps; ++step) {
    for (int i = 1; i < side - 1; ++i) {
      for (int j = 1; j < side - 1; ++j) {
        const int k = i * side + j;
        flow[k] = u[k - side] + u[k + side] + u[k - 1] + u[k + 1] - 4 * u[k];
      }
    }
    for (int i = 1; i < side - 1; ++i)
      for (int j = 1; j < side - 1; ++j)
        u[i * side + j] += conductivity[i * side + j] * flow[i * side + j];
  }
  double total = 0;
  for (int k = 0; k < side * side; ++k) total += u[k] * u[k];
  delete[] u;
  delete[] flow;
  return total;
}

ADJOIN_GRADIENT(plate, conductivity)
double plate_grad(const double* conductivity, double* d_conductivity, const double* start, int side,
                  int steps);

}  // namespace pointers

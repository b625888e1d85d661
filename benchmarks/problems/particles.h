// The Lennard-Jones energy of particles with a neighbour list; its gradient is minus the forces.
// It tests indirect indexing, loops of varying length, and a branch in the innermost loop.
#pragma once

#include <vector>

namespace particles {

/// The potential tapers smoothly to zero at this distance.
inline constexpr double cutoff = 2.5;

/// The parameters are positions[count, 3]. Each pair is listed once.
struct Data {
  int count;
  std::vector<int> starts;  // [count + 1]: where each particle's part of `neighbours` starts
  std::vector<int> neighbours;
};

double energy(const Data& data, const double* positions);

/// Both return `energy` and add its gradient to `d_positions`.
double energy_grad(const Data& data, const double* positions, double* d_positions);
double manual_grad(const Data& data, const double* positions, double* d_positions);

}  // namespace particles

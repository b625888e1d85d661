// The Lennard-Jones energy of particles with a neighbour list; its gradient is minus the forces.
// It tests indirect indexing, loops of varying length, and a branch in the innermost loop.
#pragma once

#include <vector>

#include "batch.h"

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

/// Adjoin's other sweeps, which show what a batch costs.
double energy_forward(const Data& data, const double* positions, const double* d_positions,
                      double& d_energy);
double energy_batched_forward(const Data& data, const double* positions,
                              const batch::Lanes* d_positions, batch::Lanes& d_energy);
double energy_batched_reverse(const Data& data, const double* positions, batch::Lanes* d_positions,
                              const batch::Lanes& d_energy);

}  // namespace particles

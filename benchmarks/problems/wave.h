// The misfit of a 2-D wave equation at a line of receivers, as a function of the wave speed.
// It tests whether the adjoint of a stencil becomes a gather, and what a time loop caches.
#pragma once

#include <vector>

namespace wave {

/// The parameters are speed[side, side], in cells per step. The field is zero on the boundary, the
/// source is at the centre, and the receivers are row 1.
struct Data {
  int side, steps;
  std::vector<double> source;    // [steps]
  std::vector<double> observed;  // [steps, side]
};

double misfit(const Data& data, const double* speed);

/// Both return `misfit` and add its gradient to `d_speed`.
double misfit_grad(const Data& data, const double* speed, double* d_speed);
double manual_grad(const Data& data, const double* speed, double* d_speed);

}  // namespace wave

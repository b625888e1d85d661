// Two OpenMP programs, and their gradients.
#pragma once

namespace threaded {

/// The energy after `steps` of nonlinear diffusion on a square.
double stencil(const double* start, int side, int steps);
double stencil_grad(const double* start, double* d_start, int side, int steps);

/// The loss of a logistic regression.
double reduction(const double* weights, const double* samples, int count, int features);
double reduction_grad(const double* weights, double* d_weights, const double* samples, int count,
                      int features);

}  // namespace threaded

// Three functions and their gradients, written through raw pointers. objects.h has the same three.
#pragma once

namespace pointers {

/// The squared error of a tanh network with one hidden layer. `theta` holds each layer's weights,
/// then its bias.
double network_grad(const double* theta, double* d_theta, const double* x, const double* y,
                    int samples, int inputs, int hidden, int outputs);

/// The kinetic energy of unit masses on springs, after some steps from rest. `start` has three
/// numbers for each mass, and `ends` two for each spring.
double springs_grad(const double* start, double* d_start, int masses, const int* ends,
                    const double* lengths, int springs, int steps);

/// The sum of squares of a square plate's temperature, after some steps of diffusion.
double plate_grad(const double* conductivity, double* d_conductivity, const double* start, int side,
                  int steps);

}  // namespace pointers

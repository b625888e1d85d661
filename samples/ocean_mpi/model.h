// The nonlinear model of samples/ocean, with a strip of rows on each rank.
#pragma once

#include <mpi.h>

namespace ocean {

/// The whole wind is `side` x `side`, row-major.
inline constexpr int side = 63;

struct Strip {
  MPI_Comm comm;
  int rows;
  int previous, next;  // The ranks with the rows before and after these, or MPI_PROC_NULL.
};

/// Takes this strip's rows of the wind. Returns the mean energy on rank 0, and 0 on the others.
double nonlinear(const double* wind, Strip strip, int steps, int states);

/// Returns the same, and adds this strip's rows of the gradient to `d_wind`. It keeps at most
/// `states` copies of the strip.
double nonlinear_grad(const double* wind, double* d_wind, Strip strip, int steps, int states);

}  // namespace ocean

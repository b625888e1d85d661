// A toy ocean: a time loop of overlapping slice updates, made in place and driven by the wind.
#pragma once

namespace ocean {

/// `wind` and `d_wind` are `side` x `side`, row-major.
inline constexpr int side = 63;

/// The sum of the last current. It doubles at each step, so it overflows after about 1000.
double linear(const double* wind, int steps);

/// The mean energy under drag and periodic forcing, which keep the state bounded but unsettled.
double nonlinear(const double* wind, int steps);

/// Each returns its model's result and adds the gradient to `d_wind`.
double linear_grad(const double* wind, double* d_wind, int steps);
double nonlinear_grad(const double* wind, double* d_wind, int steps);
/// The same as `nonlinear_grad`, in the memory of `states` copies of the ocean.
double checkpointed_grad(const double* wind, double* d_wind, int steps, int states);

}  // namespace ocean

// A predator and its prey, after Lotka and Volterra, and how badly they fit a series of counts.
#pragma once

#include <vector>

namespace ecology {

/// The parameters are logarithms, which keeps these positive: the prey's birth rate, the rate of
/// predation, the predators' death rate and their gain from prey, then the two first populations.
inline constexpr int parameter_count = 6;

/// The logarithms of the two populations.
struct State {
  double prey, predators;
};

/// The state at each of `count` times, a quarter of a unit apart.
std::vector<State> simulate(const double* theta, int count);

/// The mean squared distance of the simulation from `observed`.
double misfit(const double* theta, const std::vector<State>& observed);

/// Returns `misfit`, and adds its gradient to `d_theta`.
double misfit_grad(const double* theta, double* d_theta, const std::vector<State>& observed);

}  // namespace ecology

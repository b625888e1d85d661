#include "model.h"

#include <adjoin/adjoin.h>

#include <cmath>

namespace ecology {

State slope(const double* theta, State s) {
  return {std::exp(theta[0]) - std::exp(theta[1] + s.predators),
          std::exp(theta[3] + s.prey) - std::exp(theta[2])};
}

State moved(State s, State rate, double time) {
  return {s.prey + time * rate.prey, s.predators + time * rate.predators};
}

std::vector<State> simulate(const double* theta, int count) {
  constexpr int substeps = 10;
  constexpr double dt = 0.25 / substeps;
  std::vector<State> states(count);
  State s{theta[4], theta[5]};
  for (State& state : states) {
    state = s;
    for (int step = 0; step < substeps; ++step)
      s = moved(s, slope(theta, moved(s, slope(theta, s), dt / 2)), dt);  // The midpoint rule.
  }
  return states;
}

double misfit(const double* theta, const std::vector<State>& observed) {
  const int count = int(observed.size());
  const std::vector<State> states = simulate(theta, count);
  double total = 0;
  for (int i = 0; i < count; ++i) {
    const State error = moved(states[i], observed[i], -1);
    total += error.prey * error.prey + error.predators * error.predators;
  }
  return total / count;
}

ADJOIN_GRADIENT(misfit, theta)
double misfit_grad(const double* theta, double* d_theta, const std::vector<State>& observed);

}  // namespace ecology

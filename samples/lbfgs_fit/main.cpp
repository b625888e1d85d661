// Fits a differential equation to noisy counts with libLBFGS, on a gradient from Adjoin.
#include <lbfgs.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <vector>

#include "model.h"
#include "support/flags.h"
#include "support/inputs.h"
#include "support/json.h"
#include "support/timing.h"

namespace {

using ecology::parameter_count;

struct Fit {
  std::vector<ecology::State> observed;
  int evaluations = 0;
};

/// The library wants the gradient set, and Adjoin adds to it.
double evaluate(void* instance, const double* theta, double* gradient, int n, double /*step*/) {
  Fit& fit = *static_cast<Fit*>(instance);
  ++fit.evaluations;
  std::fill_n(gradient, n, 0.0);
  return ecology::misfit_grad(theta, gradient, fit.observed);
}

}  // namespace

int main(int argc, char** argv) {
  samples::Flags flags;
  flags.parse(argc, argv);

  const char* const names[] = {"birth", "predation", "death", "gain", "prey", "predators"};
  const double truth[parameter_count] = {1.1, 0.8, 0.9, 0.6, 2, 0.7};
  double true_theta[parameter_count];
  std::ranges::transform(truth, true_theta, [](double value) { return std::log(value); });
  Fit fit{ecology::simulate(true_theta, 40)};
  for (std::size_t i = 0; i < fit.observed.size(); ++i) {
    fit.observed[i].prey += 0.02 * samples::uniform(flags.seed, 0, i);
    fit.observed[i].predators += 0.02 * samples::uniform(flags.seed, 1, i);
  }

  // A library built for SSE needs its own alignment and padding.
  const std::unique_ptr<double[], void (*)(double*)> theta(lbfgs_malloc(parameter_count),
                                                           lbfgs_free);
  std::fill_n(theta.get(), parameter_count, 0.0);
  double misfit = 0;

  if (flags.time) {
    double gradient[parameter_count];
    samples::print_times(
        [&] { misfit = ecology::misfit(theta.get(), fit.observed); },
        [&] { misfit = evaluate(&fit, theta.get(), gradient, parameter_count, 0); });
    return 0;
  }

  const int status = lbfgs(parameter_count, theta.get(), &misfit, evaluate, nullptr, &fit, nullptr);
  if (status < 0) {
    std::fprintf(stderr, "error: L-BFGS stopped with status %d\n", status);
    return 1;
  }

  if (flags.json) {
    samples::JsonObject results;
    for (int i = 0; i < parameter_count; ++i) results.add(names[i], std::exp(theta[i]));
    results.add("misfit", misfit).print();
    return 0;
  }
  std::printf("misfit %.3g after %d gradients\n", misfit, fit.evaluations);
  for (int i = 0; i < parameter_count; ++i)
    std::printf("%-9s %.2f (truly %.2f)\n", names[i], std::exp(theta[i]), truth[i]);
}

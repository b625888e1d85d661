// Runs the ocean model and its gradient with respect to the wind.
#include <adjoin/adjoin.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#include "model.h"
#include "support/flags.h"
#include "support/inputs.h"
#include "support/json.h"
#include "support/timing.h"

int main(int argc, char** argv) {
  int steps = 3, checkpoints = 0;
  bool nonlinear = false;
  samples::Flags flags;
  flags.add_count("--steps", steps, "time steps");
  flags.add_switch("--nonlinear", nonlinear, "add drag, and forcing by a random wind");
  flags.add_count("--checkpoints", checkpoints, "with --nonlinear, keep only this many states");
  flags.parse(argc, argv);

  constexpr int cells = ocean::side * ocean::side;
  const std::vector<double> wind =
      nonlinear ? samples::input<double>(flags.seed, 0, cells, 1) : std::vector<double>(cells, 1);
  const auto model = nonlinear ? ocean::nonlinear : ocean::linear;
  const auto model_grad = nonlinear ? ocean::nonlinear_grad : ocean::linear_grad;

  double result = 0;
  std::vector<double> d_wind(cells);
  const auto primal = [&] { result = model(wind.data(), steps); };
  const auto derivative = [&] {
    std::fill(d_wind.begin(), d_wind.end(), 0.0);
    result = nonlinear && checkpoints > 0
                 ? ocean::checkpointed_grad(wind.data(), d_wind.data(), steps, checkpoints)
                 : model_grad(wind.data(), d_wind.data(), steps);
  };

  if (flags.time) {
    samples::print_times(primal, derivative);
    return 0;
  }

  derivative();
  if (flags.json) {
    samples::JsonObject().add("result", result).add("d_wind", d_wind).print();
  } else {
    std::printf("%s ocean, %d steps\n", nonlinear ? "nonlinear" : "linear", steps);
    std::printf("result = %.10g\nd_wind[9, 9] = %.10g\n", result, d_wind[9 * ocean::side + 9]);
    std::printf("peak cache = %.1f MB\n", static_cast<double>(adjoin::peak_cache_bytes()) / 1e6);
  }
}

// The benchmark problems, behind one interface.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "problems/batch.h"

namespace benchmarks {

/// Returns the primal's value, and adds its gradient to the second argument.
using Gradient = std::function<double(const double*, double*)>;

/// Adjoin's other derivatives. Each takes the parameters, their shadow and the result's shadow.
struct Sweeps {
  std::function<double(const double*, const double*, double&)> forward;
  std::function<double(const double*, const batch::Lanes*, batch::Lanes&)> batched_forward;
  std::function<double(const double*, batch::Lanes*, const batch::Lanes&)> batched_reverse;
};

/// A scalar function of `parameters`, with its data bound, and two versions of its gradient.
struct Problem {
  std::string name;
  std::vector<double> parameters;
  std::function<double(const double*)> primal;
  Gradient manual;
  Gradient adjoin;
  std::optional<Sweeps> sweeps = {};  // Only where arithmetic, not memory, sets the pace.
  Gradient sacado = {};               // Only if the primal is a template, and Sacado was found.
  std::size_t input_bytes = 0;        // The data and the parameters.
};

/// Small sizes are for checking. They are odd, so that vectorised loops run their remainders.
/// A large problem is a full one with ten times the points, steps or paths.
enum class Size { small, full, large };

std::vector<Problem> make_problems(Size size);

}  // namespace benchmarks

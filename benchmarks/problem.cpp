// The sizes and inputs of each problem.
#include "problem.h"

#include <cmath>
#include <memory>
#include <random>
#include <utility>

#include "heap.h"
#include "problems/logistic.h"
#include "problems/mixture.h"
#include "problems/particles.h"
#include "problems/recurrent.h"
#include "problems/wave.h"

namespace benchmarks {
namespace {

std::vector<double> uniform(std::mt19937& random, int count, double low, double high) {
  std::vector<double> values(count);
  // The standard fixes the engine's output, but not uniform_real_distribution's.
  for (double& value : values) value = low + (high - low) * std::ldexp(double(random()), -32);
  return values;
}

template <class Data, class... Sweep>
Problem make_problem(std::string name, Data data, std::vector<double> parameters,
                     double (*primal)(const Data&, const double*),
                     double (*manual)(const Data&, const double*, double*),
                     double (*adjoin)(const Data&, const double*, double*), Sweep*... sweeps) {
  const auto shared = std::make_shared<const Data>(std::move(data));
  Problem problem{std::move(name), std::move(parameters),
                  [=](const double* x) { return primal(*shared, x); },
                  [=](const double* x, double* d_x) { return manual(*shared, x, d_x); },
                  [=](const double* x, double* d_x) { return adjoin(*shared, x, d_x); }};
  if constexpr (sizeof...(sweeps) > 0)
    problem.sweeps =
        Sweeps{[shared, sweeps](auto&&... arguments) { return sweeps(*shared, arguments...); }...};
  return problem;
}

Problem make_mixture(Size size, std::mt19937& random) {
  using namespace mixture;
  Data data = size == Size::full ? Data{10000, 16, 32, {}} : Data{37, 3, 11, {}};
  data.x = uniform(random, data.points * data.dimensions, -1, 1);
  auto theta = uniform(random, data.components * (1 + 2 * data.dimensions), -0.5, 0.5);
  return make_problem("mixture", std::move(data), std::move(theta), loss, manual_grad, loss_grad,
                      loss_forward, loss_batched_forward, loss_batched_reverse);
}

Problem make_recurrent(Size size, std::mt19937& random) {
  using namespace recurrent;
  Data data = size == Size::full ? Data{2000, 16, 64, {}} : Data{9, 3, 11, {}};
  data.sequence = uniform(random, (data.steps + 1) * data.features, -1, 1);
  const double scale = 1 / std::sqrt(data.hidden);  // Keeps the recurrence from being chaotic.
  auto theta = uniform(random, data.hidden * (2 * data.features + data.hidden + 1), -scale, scale);
  return make_problem("recurrent", std::move(data), std::move(theta), loss, manual_grad, loss_grad,
                      loss_forward, loss_batched_forward, loss_batched_reverse);
}

Problem make_wave(Size size, std::mt19937& random) {
  using namespace wave;
  Data data = size == Size::full ? Data{120, 250, {}, {}} : Data{13, 25, {}, {}};
  data.source = uniform(random, data.steps, -1, 1);
  data.observed = uniform(random, data.steps * data.side, -0.1, 0.1);
  auto speed = uniform(random, data.side * data.side, 0.5, 0.65);  // Stable below 1 / sqrt(2).
  return make_problem("wave", std::move(data), std::move(speed), misfit, manual_grad, misfit_grad);
}

/// A shaken cubic lattice. As in a simulation, the list reaches a little beyond the cutoff.
Problem make_particles(Size size, std::mt19937& random) {
  using namespace particles;
  constexpr double spacing = 1.1, reach = cutoff + 0.3;
  const int side = size == Size::full ? 24 : 5;
  Data data{side * side * side, {0}, {}};
  auto positions = uniform(random, 3 * data.count, -0.1, 0.1);
  for (int i = 0; i < data.count; ++i)
    for (int axis = 0, rest = i; axis < 3; ++axis, rest /= side)
      positions[3 * i + axis] += spacing * (rest % side);

  for (int i = 0; i < data.count; ++i) {
    for (int j = i + 1; j < data.count; ++j) {
      double distance2 = 0;
      for (int axis = 0; axis < 3; ++axis)
        distance2 += std::pow(positions[3 * i + axis] - positions[3 * j + axis], 2);
      if (distance2 < reach * reach) data.neighbours.push_back(j);
    }
    data.starts.push_back(int(data.neighbours.size()));
  }
  data.starts.shrink_to_fit();  // Spare capacity would count as input.
  data.neighbours.shrink_to_fit();
  return make_problem("particles", std::move(data), std::move(positions), energy, manual_grad,
                      energy_grad, energy_forward, energy_batched_forward, energy_batched_reverse);
}

Problem make_logistic(Size size, std::mt19937& random) {
  using namespace logistic;
  Data data = size == Size::full ? Data{20000, 128, 0.01, {}, {}} : Data{37, 11, 0.01, {}, {}};
  data.x = uniform(random, data.samples * data.features, -1, 1);
  data.labels = uniform(random, data.samples, -1, 1);
  for (double& label : data.labels) label = std::copysign(1.0, label);
  auto theta = uniform(random, data.features + 1, -0.5, 0.5);
  return make_problem("logistic", std::move(data), std::move(theta), loss, manual_grad, loss_grad);
}

}  // namespace

std::vector<Problem> make_problems(Size size) {
  std::vector<Problem> problems;
  for (const auto make : {make_mixture, make_recurrent, make_wave, make_particles, make_logistic}) {
    std::mt19937 random;
    const std::size_t before = live_heap_bytes();
    Problem problem = make(size, random);
    problem.input_bytes = live_heap_bytes() - before;
    problems.push_back(std::move(problem));
  }
  return problems;
}

}  // namespace benchmarks

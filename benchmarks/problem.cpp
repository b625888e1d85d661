// The sizes and inputs of each problem.
#include "problem.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numbers>
#include <random>
#include <span>
#include <utility>

#include "heap.h"
#include "peers/sacado.h"
#include "problems/bundle.h"
#include "problems/elastic.h"
#include "problems/logistic.h"
#include "problems/mixture.h"
#include "problems/option.h"
#include "problems/particles.h"
#include "problems/pendulums.h"
#include "problems/recurrent.h"
#include "problems/spectral.h"
#include "problems/wave.h"

namespace benchmarks {
namespace {

std::vector<double> uniform(std::mt19937& random, int count, double low, double high) {
  std::vector<double> values(count);
  // The standard fixes the engine's output, but not uniform_real_distribution's.
  for (double& value : values) value = low + (high - low) * std::ldexp(double(random()), -32);
  return values;
}

/// By the Box-Muller transform.
std::vector<double> normal(std::mt19937& random, int count) {
  std::vector<double> values = uniform(random, count, 0, 1);
  const std::vector<double> phases = uniform(random, count, 0, 2 * std::numbers::pi);
  for (int i = 0; i < count; ++i)
    values[i] = std::sqrt(-2 * std::log1p(-values[i])) * std::cos(phases[i]);
  return values;
}

std::vector<double> join(std::initializer_list<std::vector<double>> parts) {
  std::vector<double> whole;
  for (const auto& part : parts) whole.insert(whole.end(), part.begin(), part.end());
  whole.shrink_to_fit();  // Spare capacity would count as input.
  return whole;
}

/// Adds to `positions` the points of a cubic lattice, in square layers.
void place_on_lattice(int side, double spacing, std::vector<double>& positions) {
  for (int i = 0; i < int(positions.size()) / 3; ++i) {
    const int place[3] = {i % side, i / side % side, i / (side * side)};
    for (int axis = 0; axis < 3; ++axis) positions[3 * i + axis] += spacing * place[axis];
  }
}

/// The length of a problem's long dimension.
int length(Size size, int small, int full) {
  return size == Size::small ? small : size == Size::full ? full : 10 * full;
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
  if constexpr (requires(std::span<const double> x) { sacado_grad(*shared, x, nullptr); })
    problem.sacado = [shared, count = problem.parameters.size()](const double* x, double* d_x) {
      return sacado_grad(*shared, std::span(x, count), d_x);
    };
  return problem;
}

Problem make_mixture(Size size, std::mt19937& random) {
  using namespace mixture;
  const int points = length(size, 37, 10000);
  Data data = size == Size::small ? Data{points, 3, 11, {}} : Data{points, 16, 32, {}};
  data.x = uniform(random, data.points * data.dimensions, -1, 1);
  auto theta = uniform(random, data.components * (1 + 2 * data.dimensions), -0.5, 0.5);
  return make_problem("mixture", std::move(data), std::move(theta), loss, manual_grad, loss_grad,
                      loss_forward, loss_batched_forward, loss_batched_reverse);
}

Problem make_recurrent(Size size, std::mt19937& random) {
  using namespace recurrent;
  const int steps = length(size, 9, 2000);
  Data data = size == Size::small ? Data{steps, 3, 11, {}} : Data{steps, 16, 64, {}};
  data.sequence = uniform(random, (data.steps + 1) * data.features, -1, 1);
  const double scale = 1 / std::sqrt(data.hidden);  // Keeps the recurrence from being chaotic.
  auto theta = uniform(random, data.hidden * (2 * data.features + data.hidden + 1), -scale, scale);
  return make_problem("recurrent", std::move(data), std::move(theta), loss, manual_grad, loss_grad,
                      loss_forward, loss_batched_forward, loss_batched_reverse);
}

Problem make_wave(Size size, std::mt19937& random) {
  using namespace wave;
  Data data{size == Size::small ? 13 : 120, length(size, 25, 250), {}, {}};
  data.source = uniform(random, data.steps, -1, 1);
  data.observed = uniform(random, data.steps * data.side, -0.1, 0.1);
  auto speed = uniform(random, data.side * data.side, 0.5, 0.65);  // Stable below 1 / sqrt(2).
  return make_problem("wave", std::move(data), std::move(speed), misfit, manual_grad, misfit_grad);
}

/// A shaken cubic lattice. As in a simulation, the list reaches a little beyond the cutoff.
Problem make_particles(Size size, std::mt19937& random) {
  using namespace particles;
  constexpr double spacing = 1.1, reach = cutoff + 0.3;
  const int side = size == Size::small ? 5 : 24;
  Data data{side * side * length(size, 5, 24), {0}, {}};
  auto positions = uniform(random, 3 * data.count, -0.1, 0.1);
  place_on_lattice(side, spacing, positions);

  for (int i = 0; i < data.count; ++i) {
    // Particles three layers apart are out of reach.
    const int end = std::min(data.count, (i / (side * side) + 3) * side * side);
    for (int j = i + 1; j < end; ++j) {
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
  Data data{length(size, 37, 20000), size == Size::small ? 11 : 128, 0.01, {}, {}};
  data.x = uniform(random, data.samples * data.features, -1, 1);
  data.labels = uniform(random, data.samples, -1, 1);
  for (double& label : data.labels) label = std::copysign(1.0, label);
  auto theta = uniform(random, data.features + 1, -0.5, 0.5);
  return make_problem("logistic", std::move(data), std::move(theta), loss, manual_grad, loss_grad);
}

/// Every camera faces the cloud of points, and each point is seen by a few of them.
Problem make_bundle(Size size, std::mt19937& random) {
  using namespace bundle;
  constexpr int views = 5;
  Data data{size == Size::small ? 7 : 50, length(size, 11, 20000), {}};
  auto theta = uniform(random, data.cameras * camera_size + 3 * data.points, -1, 1);
  for (int c = 0; c < data.cameras; ++c) {
    theta[c * camera_size + 5] += 5;
    theta[c * camera_size + 6] += 3;
    for (const int coefficient : {7, 8}) theta[c * camera_size + coefficient] *= 0.1;
  }
  std::fill_n(theta.begin(), 3, 0.0);  // The first camera sets the axes.

  data.observations.reserve(views * data.points);
  for (int point = 0; point < data.points; ++point) {
    const int first = int(random() % data.cameras);
    for (int view = 0; view < views; ++view) {
      const auto pixel = uniform(random, 2, -1, 1);
      data.observations.push_back({(first + view) % data.cameras, point, pixel[0], pixel[1]});
    }
  }
  return make_problem("bundle", std::move(data), std::move(theta), error, manual_grad, error_grad);
}

elastic::Element make_element(const std::array<int, 4>& nodes, const std::vector<double>& rest) {
  using namespace elastic;
  const Matrix<double> sides = edges(nodes, rest.data()), minors = cofactors(sides);
  const double signed_size = determinant(sides);
  Element element{nodes, {}, std::abs(signed_size) / 6};
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) element.inverse_rest[i][j] = minors[j][i] / signed_size;
  return element;
}

/// A shaken beam of uneven cubes. Each order of the axes is a path across a cube, and an element.
Problem make_elastic(Size size, std::mt19937& random) {
  using namespace elastic;
  const int side = size == Size::small ? 3 : 21, layers = length(size, 3, 40);
  const int coordinates = 3 * side * side * (layers + 1);
  auto rest = uniform(random, coordinates, -0.05, 0.05);
  auto positions = uniform(random, coordinates, -0.1, 0.1);
  place_on_lattice(side, 1, rest);
  place_on_lattice(side, 1.05, positions);

  Data data{1, 4, {}};
  for (int corner = 0; corner < side * side * layers; ++corner) {
    if (corner % side == side - 1 || corner / side % side == side - 1) continue;
    std::array strides{1, side, side * side};
    do {
      const int second = corner + strides[0], third = second + strides[1];
      data.elements.push_back(make_element({corner, second, third, third + strides[2]}, rest));
    } while (std::next_permutation(strides.begin(), strides.end()));
  }
  data.elements.shrink_to_fit();
  return make_problem("elastic", std::move(data), std::move(positions), energy, manual_grad,
                      energy_grad);
}

/// At the money, so that about half of the paths pay.
Problem make_option(Size size, std::mt19937& random) {
  using namespace option;
  Data data{length(size, 37, 10000), size == Size::small ? 11 : 52, 1, 100, {}};
  data.normals = normal(random, data.paths * data.dates);
  auto theta = join({{data.strike},
                     uniform(random, data.dates, 0.15, 0.35),
                     uniform(random, data.dates, 0.01, 0.05)});
  return make_problem("option", std::move(data), std::move(theta), price, manual_grad, price_grad);
}

/// More steps are finer ones: over a longer time, the chain would be chaotic or at rest.
Problem make_pendulums(Size size, std::mt19937& random) {
  using namespace pendulums;
  const int count = size == Size::small ? 11 : 32, steps = length(size, 37, 2000);
  Data data{count, steps, 10.0 / steps, 0.05, uniform(random, steps * count, -1, 1)};
  auto theta = join({uniform(random, 2 * count, -1, 1), uniform(random, 2 * count - 1, 0.5, 1.5)});
  return make_problem("pendulums", std::move(data), std::move(theta), misfit, manual_grad,
                      misfit_grad);
}

/// Differentiates the polynomial through the Chebyshev points `x`.
std::vector<double> differentiation_matrix(const std::vector<double>& x) {
  const int n = int(x.size());
  const auto weight = [n](int i) { return (i % 2 == 0 ? 1 : -1) * (i % (n - 1) == 0 ? 0.5 : 1); };
  std::vector<double> matrix(n * n);
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      if (j == i) continue;
      matrix[i * n + j] = weight(j) / weight(i) / (x[i] - x[j]);
      matrix[i * n + i] -= matrix[i * n + j];  // A constant has no slope.
    }
  return matrix;
}

Problem make_spectral(Size size, std::mt19937& random) {
  using namespace spectral;
  const int n = size == Size::small ? 11 : 64;
  const double dt = size == Size::small ? 0.02 : 1e-4;  // Stable below 40 / (viscosity n^4).
  std::vector<double> x(n), initial = uniform(random, n, -0.01, 0.01);
  for (int i = 0; i < n; ++i) {
    x[i] = std::cos(std::numbers::pi * i / (n - 1));
    initial[i] -= 0.5 * std::sin(std::numbers::pi * x[i]);
  }
  Data data{n, length(size, 9, 500), dt, 0.02, differentiation_matrix(x), {}, {}};
  data.second.resize(n * n);
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k)
      for (int j = 0; j < n; ++j)
        data.second[i * n + j] += data.first[i * n + k] * data.first[k * n + j];
  data.target = uniform(random, n, -0.5, 0.5);
  return make_problem("spectral", std::move(data), std::move(initial), misfit, manual_grad,
                      misfit_grad);
}

}  // namespace

std::vector<Problem> make_problems(Size size) {
  std::vector<Problem> problems;
  for (const auto make : {make_mixture, make_recurrent, make_wave, make_particles, make_logistic,
                          make_bundle, make_elastic, make_option, make_pendulums, make_spectral}) {
    std::mt19937 random;
    const std::size_t before = live_heap_bytes();
    Problem problem = make(size, random);
    problem.input_bytes = live_heap_bytes() - before;
    problems.push_back(std::move(problem));
  }
  return problems;
}

}  // namespace benchmarks

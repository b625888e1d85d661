// Times each gradient as written through objects and through pointers, once the two agree. With
// --check, it only compares them.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <functional>
#include <string_view>
#include <vector>

#include "objects.h"
#include "pointers.h"

namespace {

using objects::Vector;

/// Returns the gradient, in the order of the pointers' parameters, and then the value.
using Gradient = std::function<Vector()>;

struct Problem {
  const char* name;
  Gradient with_objects, with_pointers;
};

Vector numbers(int count, double centre, double spread) {
  Vector v(count);
  for (int i = 0; i < count; ++i) v[i] = centre + spread * std::sin(count + 0.37 * i * i);
  return v;
}

Vector joined(std::initializer_list<Vector> parts) {
  Vector all;
  for (const Vector& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

objects::Matrix matrix(int rows, int columns, double centre, double spread) {
  objects::Matrix m(rows, columns);
  m.elements() = numbers(rows * columns, centre, spread);
  return m;
}

Problem network(const char* name, int count, int inputs, int hidden, int outputs) {
  const auto layer = [](int rows, int columns, double spread) {
    return objects::Layer{matrix(rows, columns, 0, spread), numbers(rows, 0, spread)};
  };
  const auto flat = [](const objects::Network& net) {
    return joined({net.hidden.weights.elements(), net.hidden.bias, net.output.weights.elements(),
                   net.output.bias});
  };
  const objects::Network net{layer(hidden, inputs, 0.2), layer(outputs, hidden, 0.2)};
  const objects::Network zero{layer(hidden, inputs, 0), layer(outputs, hidden, 0)};
  const Vector x = numbers(count * inputs, 0, 1), y = numbers(count * outputs, 0, 1);
  std::vector<objects::Sample> samples;
  for (int s = 0; s < count; ++s) {
    samples.push_back({{x.begin() + s * inputs, x.begin() + (s + 1) * inputs},
                       {y.begin() + s * outputs, y.begin() + (s + 1) * outputs}});
  }
  return {name,
          [=] {
            objects::Network d_net = zero;
            const double value = network_grad(net, d_net, samples);
            return joined({flat(d_net), {value}});
          },
          [=, theta = flat(net)] {
            Vector out(1 + theta.size());
            out.back() = pointers::network_grad(theta.data(), out.data(), x.data(), y.data(), count,
                                                inputs, hidden, outputs);
            return out;
          }};
}

/// A crumpled square of cloth.
Problem springs(int side, int steps) {
  const int masses = side * side;
  Vector start = numbers(3 * masses, 0, 0.1), lengths;
  std::vector<int> ends;
  std::vector<objects::Vec3> points;
  std::vector<objects::Spring> springs;
  for (int i = 0; i < masses; ++i) {
    const int row = i / side, column = i % side;
    points.push_back({start[3 * i] += row, start[3 * i + 1] += column, start[3 * i + 2]});
    if (column > 0) springs.push_back({i - 1, i, 0.9});
    if (row > 0) springs.push_back({i - side, i, 0.8});
  }
  for (const objects::Spring& spring : springs) {
    ends.insert(ends.end(), {spring.a, spring.b});
    lengths.push_back(spring.length);
  }
  return {"springs",
          [=] {
            std::vector<objects::Vec3> d_points(masses);
            const double value = springs_grad(points, d_points, springs, steps);
            Vector out;
            for (const objects::Vec3& d : d_points) out.insert(out.end(), {d.x, d.y, d.z});
            out.push_back(value);
            return out;
          },
          [=] {
            Vector out(1 + start.size());
            out.back() = pointers::springs_grad(start.data(), out.data(), masses, ends.data(),
                                                lengths.data(), int(lengths.size()), steps);
            return out;
          }};
}

Problem plate(int side, int steps) {
  const objects::Matrix conductivity = matrix(side, side, 0.1, 0.05);
  const objects::Matrix start = matrix(side, side, 0, 1);
  return {"plate",
          [=] {
            objects::Matrix d_conductivity(side, side);
            const double value = plate_grad(conductivity, d_conductivity, start, steps);
            return joined({d_conductivity.elements(), {value}});
          },
          [=] {
            Vector out(1 + side * side);
            out.back() = pointers::plate_grad(conductivity.elements().data(), out.data(),
                                              start.elements().data(), side, steps);
            return out;
          }};
}

bool styles_agree(const Problem& problem) {
  const Vector found = problem.with_objects(), expected = problem.with_pointers();
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (std::abs(found[i] - expected[i]) <= 1e-9 * (1 + std::abs(expected[i]))) continue;
    std::fprintf(stderr, "%s: entry %zu is %.17g through objects, and %.17g through pointers\n",
                 problem.name, i, found[i], expected[i]);
    return false;
  }
  return true;
}

double cpu_milliseconds(const Gradient& gradient) {
  const std::clock_t start = std::clock();
  gradient();
  return 1e3 * double(std::clock() - start) / CLOCKS_PER_SEC;
}

void print_times(const Problem& problem) {
  constexpr int rounds = 200;
  double objects_ms = INFINITY, pointers_ms = INFINITY;
  for (int round = 0; round < rounds; ++round) {
    objects_ms = std::min(objects_ms, cpu_milliseconds(problem.with_objects));
    pointers_ms = std::min(pointers_ms, cpu_milliseconds(problem.with_pointers));
  }
  std::printf("| %-14s | %10.3f | %11.3f | %5.2f |\n", problem.name, objects_ms, pointers_ms,
              objects_ms / pointers_ms);
}

}  // namespace

int main(int argc, char** argv) {
  const bool only_checks = argc == 2 && std::string_view(argv[1]) == "--check";
  if (argc > 1 && !only_checks) {
    std::fprintf(stderr, "usage: %s [--check]\n", argv[0]);
    return 2;
  }
  const Problem problems[] = {
      network("narrow network", 10000, 4, 8, 2), network("network", 1000, 32, 64, 8),
      network("wide network", 200, 256, 64, 32), springs(32, 100), plate(96, 200)};
  if (!std::ranges::all_of(problems, styles_agree)) return 1;
  if (only_checks) return 0;
  std::puts("| problem | objects ms | pointers ms | ratio |\n|---|--:|--:|--:|");
  for (const Problem& problem : problems) print_times(problem);
}

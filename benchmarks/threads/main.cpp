// Compares each gradient's speed-up on two threads with its primal's, once the gradients on one
// thread and on two agree. With --check, it only compares those.
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <string_view>
#include <vector>

#include "problems.h"

namespace {

using Vector = std::vector<double>;

struct Problem {
  const char* name;
  std::function<void()> primal;
  std::function<Vector()> gradient;
};

Vector numbers(int count) {
  Vector v(count);
  for (int i = 0; i < count; ++i) v[i] = std::sin(0.37 * i * i);
  return v;
}

bool agrees_with_itself(const Problem& problem) {
  omp_set_num_threads(1);
  const Vector alone = problem.gradient();
  omp_set_num_threads(2);
  return std::ranges::equal(alone, problem.gradient(), [](double a, double b) {
    return std::abs(a - b) <= 1e-9 * (1 + std::abs(a));
  });
}

void report(const Problem& problem) {
  double least[2][2] = {{INFINITY, INFINITY}, {INFINITY, INFINITY}};
  for (int round = 0; round < 60; ++round) {
    for (const int threads : {1, 2}) {
      omp_set_num_threads(threads);
      for (const int version : {0, 1}) {
        const double start = omp_get_wtime();
        version == 0 ? problem.primal() : static_cast<void>(problem.gradient());
        double& best = least[version][threads - 1];
        best = std::min(best, omp_get_wtime() - start);
      }
    }
  }
  const double primal = least[0][0] / least[0][1], gradient = least[1][0] / least[1][1];
  std::printf("%-10s %9.2f %11.2f %16.2f %18.2f %6.2f\n", problem.name, 1e3 * least[0][0],
              1e3 * least[1][0], primal, gradient, gradient / primal);
}

}  // namespace

int main(int argc, char** argv) {
  const bool only_checks = argc > 1 && std::string_view(argv[1]) == "--check";
  const int side = only_checks ? 20 : 256, steps = 100, count = only_checks ? 100 : 100000,
            features = 32;
  const Vector start = numbers(side * side), weights = numbers(features),
               samples = numbers(count * features);
  const std::vector<Problem> problems = {
      {"stencil", [&] { threaded::stencil(start.data(), side, steps); },
       [&] {
         Vector slope(start.size());
         threaded::stencil_grad(start.data(), slope.data(), side, steps);
         return slope;
       }},
      {"reduction", [&] { threaded::reduction(weights.data(), samples.data(), count, features); },
       [&] {
         Vector slope(weights.size());
         threaded::reduction_grad(weights.data(), slope.data(), samples.data(), count, features);
         return slope;
       }}};
  if (!std::ranges::all_of(problems, agrees_with_itself)) {
    std::fputs("error: a gradient depends on the number of threads\n", stderr);
    return 1;
  }
  if (only_checks) return 0;
  std::puts("problem    primal ms gradient ms primal's speed-up gradient's speed-up  ratio");
  for (const Problem& problem : problems) report(problem);
}

// A checkpointed loop's effects happen once, and its steps are repeated as seldom as can be.
#include <adjoin/adjoin.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "check.h"

std::ostringstream journal;

void record(int step, double& u) {
  u = std::sin(u) + 0.5;
  if (step % 2 == 0) journal << step << ' ';
}

void march(std::span<double> u, double* trace, double* work, int steps) {
  ADJOIN_CHECKPOINT(2)
  for (int step = 0; step < steps; ++step) {
    record(step, u[0]);
    work[0] += 1;
    u[1] *= u[0] / work[0];
    trace[step] = u[1];
  }
}
ADJOIN_REVERSE(march, u, trace, constant(work[1]))
void march_reverse(std::span<double> u, std::span<double> du, double* trace, double* d_trace,
                   double* work, int steps);

void check_effects() {
  const auto run = [](double start, std::vector<double>& trace) {
    double u[] = {start, 2}, work = 0;
    march(u, trace.data(), &work, 7);
    return u[1] + trace[3];
  };
  std::vector<double> expected(7), trace(7), d_trace(7);
  const double slope = (run(0.3 + 1e-6, trace) - run(0.3 - 1e-6, trace)) / 2e-6;
  run(0.3, expected);
  journal.str("");
  double u[] = {0.3, 2}, du[] = {0, 1}, work = 0;
  d_trace[3] = 1;
  march_reverse(u, du, trace.data(), d_trace.data(), &work, 7);
  CHECK(journal.str() == "0 2 4 6 ");
  CHECK(work == 7 && trace == expected && u[1] == expected[6]);
  CHECK_WITHIN(du[0], slope, 1e-7);
}

int evaluations = 0;
[[gnu::noinline]] double counted(double u) {
  ++evaluations;
  return 0.999 * u;
}
ADJOIN_REVERSE_RULE(counted, u, return)
void counted_adjoint(double /*u*/, double& du, double seed) { du += 0.999 * seed; }

double known_length(double u, int steps, [[maybe_unused]] int states) {
  ADJOIN_CHECKPOINT(states)
  for (int step = 0; step < steps; ++step) u = counted(u);
  return u;
}
ADJOIN_GRADIENT(known_length, u)
double known_length_grad(double u, double& du, int steps, int states);

double unknown_length(double u, double until, [[maybe_unused]] int states) {
  ADJOIN_CHECKPOINT(states)
  while (u > until) u = counted(u);
  return u;
}
ADJOIN_GRADIENT(unknown_length, u)
double unknown_length_grad(double u, double& du, double until, int states);

// The fewest advances that can reverse `steps` steps, by trying every first checkpoint.
long fewest_advances(int steps, int states) {
  static std::map<std::pair<int, int>, long> known;
  if (steps == 1 || states == 1) return static_cast<long>(steps) * (steps - 1) / 2;
  long& best = known[{steps, states}];
  if (best != 0) return best;
  long least = fewest_advances(steps, 1);
  for (int first = 1; first < steps; ++first)
    least = std::min(
        least, first + fewest_advances(steps - first, states - 1) + fewest_advances(first, states));
  return best = least;
}

void check_schedules() {
  for (const int states : {1, 2, 3, 5, 8}) {
    for (int steps = 1; steps <= 130; ++steps) {
      // The primal runs to its end, which is one state further. Each step then runs once more.
      const long optimum = fewest_advances(steps + 1, states) + steps;
      double du = 0;
      evaluations = 0;
      known_length_grad(1, du, steps, states);
      CHECK(evaluations == optimum);
      CHECK_NEAR(du, std::pow(0.999, steps));
      du = 0;
      evaluations = 0;
      unknown_length_grad(1, du, std::pow(0.999, steps - 0.5), states);
      CHECK(evaluations <= optimum * 1.5);
      CHECK_NEAR(du, std::pow(0.999, steps));
    }
  }
  double du = 0;
  CHECK(check::throws<adjoin::Error>([&] { known_length_grad(1, du, 3, 0); }));
}

double uncheckpointed(double u, int steps) {
  for (int step = 0; step < steps; ++step) u = std::sin(u);
  return u;
}
ADJOIN_GRADIENT(uncheckpointed, u)
double uncheckpointed_grad(double u, double& du, int steps);

void check_limit() {
  double du = 0;
  adjoin::reset_peak_cache_bytes();
  uncheckpointed_grad(1, du, 1000);
  CHECK(adjoin::peak_cache_bytes() == 8000);
  adjoin::set_cache_limit(10000);
  std::string message;
  try {
    uncheckpointed_grad(1, du, 2000);
  } catch (const adjoin::CacheError& error) {
    message = error.what();
  }
  for (const char* part : {"checkpointed_effects.cpp:", "16000 bytes", "ADJOIN_CHECKPOINT"})
    CHECK(message.find(part) != std::string::npos);
  du = 0;
  known_length_grad(1, du, 2000, 10);
  CHECK_NEAR(du, std::pow(0.999, 2000));
  adjoin::set_cache_limit(0);
}

int main() {
  check_effects();
  check_schedules();
  check_limit();
  return check::status();
}

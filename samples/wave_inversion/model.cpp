#include "model.h"

#include <adjoin/adjoin.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace wave {

using Field = std::vector<double>;

/// The cell of station `k` of `count`, on a ring.
int station(int k, int count) {
  const double angle = 2 * std::numbers::pi * k / count, radius = 0.36 * side;
  return static_cast<int>(side / 2.0 + radius * std::sin(angle)) * side +
         static_cast<int>(side / 2.0 + radius * std::cos(angle));
}

/// A Ricker wavelet.
double pulse(int step) {
  const double phase = (step - 30) / 9.0;
  return (1 - 2 * phase * phase) * std::exp(-phase * phase);
}

/// Takes the edge's echo away.
double damping(int i, int j) {
  const int inside = std::min(std::min(i, side - 1 - i), std::min(j, side - 1 - j));
  return inside < 6 ? 1 - 0.02 * (6 - inside) : 1;
}

void record(const double* speed, int shot, double* traces) {
  Field before(cells), now(cells);
  ADJOIN_CHECKPOINT(24)
  for (int step = 0; step < steps; ++step) {
    for (int i = 1; i < side - 1; ++i) {
      for (int j = 1; j < side - 1; ++j) {
        const int c = i * side + j;
        const double curvature =
            now[c - side] + now[c + side] + now[c - 1] + now[c + 1] - 4 * now[c];
        before[c] = now[c] + damping(i, j) * (now[c] - before[c]) + speed[c] * speed[c] * curvature;
      }
    }
    before[station(shot, shots)] += pulse(step);
    now.swap(before);
    for (int k = 0; k < receivers; ++k) traces[step * receivers + k] = now[station(k, receivers)];
  }
}

double misfit(const double* speed, const double* observed) {
  double total = 0;
#ifdef _OPENMP
#pragma omp parallel for reduction(+ : total)
#endif
  for (int shot = 0; shot < shots; ++shot) {
    Field traces(record_length);
    record(speed, shot, traces.data());
    for (int k = 0; k < record_length; ++k) {
      const double difference = traces[k] - observed[shot * record_length + k];
      total += difference * difference / 2;
    }
  }
  return total;
}

ADJOIN_GRADIENT(misfit, speed)
double misfit_grad(const double* speed, double* d_speed, const double* observed);

}  // namespace wave

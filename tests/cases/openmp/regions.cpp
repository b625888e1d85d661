// Parallel regions, whose threads keep variables of their own across barriers.
// link: -fopenmp
#include <omp.h>

#include <cmath>
#include <vector>

#include "harness.h"

double partial_sums(const double* x, int n) {
  double total = 0, scale = 0;
#pragma omp parallel num_threads(3)
  {
    double own = 0;
    std::vector<double> work(2);
#pragma omp single
    scale = x[0] * x[1];
#pragma omp for nowait
    for (int i = 0; i < 30; ++i) {
      work[0] = std::sin(scale * i);
      work[1] = x[i % n];
      own += work[0] * work[1];
    }
#pragma omp critical
    total += own;
  }
  return total * total;
}

int neighbour() { return (omp_get_thread_num() + 1) % omp_get_num_threads(); }

double by_thread(const double* x, int) {
  double shares[4], total = 0;
#pragma omp parallel num_threads(4) reduction(+ : total)
  {
    const int me = omp_get_thread_num();
    const double mine = x[me] * x[me + 1];
    for (int round = 0; round < 2; ++round) {
      shares[me] = std::cos(mine + round);
#pragma omp barrier
      total += mine * shares[neighbour()];
#pragma omp barrier
    }
#pragma omp master
    total += x[5];
  }
  return total;
}

void scale_all(double* v, int n, double by) {
#pragma omp for
  for (int i = 0; i < n; ++i) v[i] *= by + v[i];
}

double orphaned(const double* x, int n) {
  std::vector<double> v(x, x + n);
  double most = -10;
#pragma omp parallel num_threads(2)
  {
    scale_all(v.data(), n, x[2]);
#pragma omp for
    for (int i = 0; i < n; ++i) {
#pragma omp critical
      if (v[i] > most) most = v[i];
    }
  }
  return most * v[1];
}

// What a thread keeps from one iteration to the next depends on the schedule.
double running_values(const double* x, int n) {
  double y[18], running = x[0];
  std::vector<double> work(2, 0.5);
#pragma omp parallel for firstprivate(running) num_threads(4)
  for (int i = 0; i < 18; ++i) y[i] = running = std::sin(running + x[i % n]);
#pragma omp parallel for firstprivate(work) schedule(static, 2) num_threads(4)
  for (int i = 0; i < 17; ++i) y[i] += work[i % 2] *= y[i];
  return y[4] * y[9] + y[16] * y[17];
}

double f(const double* x, int n) {
  return partial_sums(x, n) + by_thread(x, n) + orphaned(x, n) + running_values(x, n);
}

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

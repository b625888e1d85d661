// Shared loops whose adjoints meet in each way: at neighbours, at one place, at rows, and anywhere.
// link: -fopenmp
// builds: gcc threads
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "harness.h"

using Field = std::vector<double>;

Field spread(const double* x, int n, int size) {
  Field v(size);
  for (int i = 0; i < size; ++i) v[i] = x[i % n] * std::cos(0.3 * i);
  return v;
}

double stencil(const double* x, int n) {
  const int side = n + 5;
  Field a = spread(x, n, side * side), b(a.size());
  double *u = a.data(), *next = b.data();
  for (int step = 0; step < 3; ++step) {
#pragma omp parallel for num_threads(3)
    for (int i = 1; i < side - 1; ++i)
      for (int j = 1; j < side - 1; ++j) {
        const int c = i * side + j;
        next[c] = u[c] + 0.1 * x[0] * (u[c - side] * u[c + side] + u[c - 1] - u[c + 1]);
      }
    std::swap(u, next);
  }
  double total = 0;
#pragma omp parallel for simd reduction(+ : total) num_threads(3)
  for (int i = 0; i < side * side; ++i) total += u[i] * u[i];
  return total / side;
}

double regression(const double* x, int n) {
  double loss = 0;
#pragma omp parallel for reduction(+ : loss) schedule(guided) num_threads(4) if (n > 2)
  for (int row = 0; row < 50; ++row) {
    Field terms(n);
    for (int j = 0; j < n; ++j) terms[j] = x[j] * std::sin(row + j * j);
    loss += std::log(1 + std::exp(terms[row % n] * terms[0]));
  }
  return std::sqrt(loss);
}

double power(double base, int exponent) {
  return exponent == 0 ? 1 : base * std::cos(power(base, exponent - 1));
}

// Its caches have no size that is known beforehand.
double uneven_work(const double* x, int n) {
  Field y(100);
#pragma omp parallel for num_threads(4) schedule(dynamic)
  for (int i = 0; i < 100; ++i) {
    double e = x[i % n];
    for (int k = i; k > 1; k /= 2) e = std::sin(e) * x[k % n];
    if (i % 7 == 3) continue;
    y[i] = e + power(e, i % 4);
  }
  double total = 0;
  for (const double e : y) total = 0.9 * total + e * e;
  return total;
}

double clauses(const double* x, int n) {
  double top = -10, product = 1, last = 0, bins[2] = {}, offset = x[1], work[2];
  int i = 0, count = 0;
#pragma omp parallel for reduction(max : top) reduction(+ : count) \
    firstprivate(offset) private(work) num_threads(2)
  for (i = 0; i <= n - 1; i++) {
    work[i % 2] = x[i] + offset;
    top = std::max(top, work[i % 2]);
    ++count;
  }
#pragma omp parallel for reduction(* : product) lastprivate(last) num_threads(2)
  for (int k = n - 1; k >= 0; k -= 2) product *= last = x[k];
#pragma omp parallel for reduction(+ : bins[ : 2]) num_threads(3)
  for (int k = 0; k < n; ++k) bins[k % 2] += x[k] * x[k];
  return top * product + last * count + bins[0] * bins[1];
}

double checkpointed(const double* x, int n) {
  Field u = spread(x, n, 40), next(40);
  ADJOIN_CHECKPOINT(2)
  for (int step = 0; step < 5; ++step) {
#pragma omp parallel for num_threads(3)
    for (int i = 1; i < 39; ++i) next[i] = u[i] + 0.2 * std::sin(u[i - 1] - u[i + 1]);
    u.swap(next);
  }
  return u[7] * u[20];
}

// One iteration has the shared buffer to itself, and each has a loop of its own to replay.
double own_work(const double* x, int n) {
  Field buffer(n), y(n);
#pragma omp parallel for num_threads(3)
  for (int i = 0; i < 4; ++i) {
    if (i != 2) continue;
    for (int j = 0; j < n; ++j) buffer[j] = x[j] * x[j];
    for (int j = 0; j < n; ++j) y[j] = std::sin(buffer[j]);
  }
#pragma omp parallel for num_threads(3)
  for (int i = 0; i < n; ++i) {
    ADJOIN_CHECKPOINT(2)
    for (int step = 0; step < 5; ++step) y[i] = std::cos(y[i] * y[i]);
  }
  return y[0] * y[n - 1];
}

double f(const double* x, int n) {
  return stencil(x, n) + regression(x, n) + uneven_work(x, n) + clauses(x, n) + checkpointed(x, n) +
         own_work(x, n);
}

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

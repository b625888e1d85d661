// What leaves a loop must not run if the loop does not, and a reused array must start as zeros.
// builds: gcc sanitized
#define FIRST_ORDER_ONLY
#include "harness.h"

double products(const double* x, const std::vector<std::vector<double>>& rows, int columns,
                int rounds, int size) {
  double total = 0;
  for (int round = 0; round < rounds; ++round) {
    std::vector<double> sums(size);
    for (int i = 0; i < size; ++i)
      for (int j = 0; j < columns; ++j) sums[i] += rows[i][j] * x[j];
    for (const double sum : sums) total += std::sin(sum + round);
  }
  return total;
}

double f(const double* x, int n) {
  std::vector<std::vector<double>> rows(2, std::vector<double>(x, x + n)), none;
  rows[1][0] = 0.5;
  return products(x, rows, n, 3, 2) + products(x, none, n - 3, 2, 2) +
         products(x, none, n, n - 3, n * n - 10);
}

const Points points = {{{0.5, -0.75, 0.3}}};

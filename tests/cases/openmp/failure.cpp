// An error on any thread reaches the derivative's caller.
// builds: sanitized unoptimized threads
// link: -fopenmp
#include <adjoin/adjoin.h>

#include "check.h"

double total(const double* slopes, double b) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(4)
  for (int i = 0; i < 4; ++i) {
    double u = b / (1 - slopes[i]);
    ADJOIN_FIXED_POINT(1e-12)
    for (int k = 0; k < 3; ++k) u = slopes[i] * u + b;
    sum += u;
  }
  return sum;
}
ADJOIN_GRADIENT(total, b)
double total_grad(const double* slopes, double b, double& db);

int main() {
  const double contracting[] = {0.5, 0, -0.5, 0.75}, repelling[] = {0.5, 0, -0.5, 3};
  double db = 0;
  total_grad(contracting, 1, db);
  CHECK_NEAR(db, 2 + 1 + 2 / 3.0 + 4);
  CHECK(check::throws<adjoin::Error>([&] { total_grad(repelling, 1, db); }));
  return check::status();
}

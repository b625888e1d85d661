#include "programs.h"

#include <cblas.h>

#include <cmath>
#include <vector>

// Every call reads and writes parts of the same matrix.
double inverse_form(double* a, const double* b, int n) {
  for (int j = 0; j < n; ++j) {
    double* pivot = a + j * n + j;
    cblas_dgemv(CblasColMajor, CblasNoTrans, n - j, j, -1, a + j, n, a + j, n, 1, pivot, 1);
    cblas_dscal(n - j, 1 / std::sqrt(*pivot), pivot, 1);
  }
  std::vector<double> y(b, b + n);
  cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, n, a, n, y.data(), 1);
  return cblas_ddot(n, y.data(), 1, y.data(), 1);
}

// Deliberately not the true derivative, so that the test can tell whose rule was used.
ADJOIN_FORWARD_RULE(cblas_sdot, x[n], y[n], return)
float sdot_tangent(int n, const float* x, const float* d_x, int incx, const float* y,
                   const float* d_y, int incy, float& d_r) {
  d_r = 10 * d_x[0] + 5 * d_y[0];
  return cblas_sdot(n, x, incx, y, incy);
}

float square(const float* x, int n) { return cblas_sdot(n, x, 1, x, 1); }

void multiply(const double* m, const double* x, double* y);

ADJOIN_FORWARD_RULE(multiply, m[4], x[2], y[2])
void multiply_tangent(const double* m, const double* d_m, const double* x, const double* d_x,
                      double* y, double* d_y) {
  multiply(m, x, y);
  cblas_dgemv(CblasRowMajor, CblasNoTrans, 2, 2, 1, d_m, 2, x, 1, 0, d_y, 1);
  cblas_dgemv(CblasRowMajor, CblasNoTrans, 2, 2, 1, m, 2, d_x, 1, 1, d_y, 1);
}

double squared_image(const double* m, const double* x) {
  double y[2];
  multiply(m, x, y);
  return y[0] * y[0] + y[1] * y[1];
}

// The rules are read after this file, and use these names.
#define alpha 0.5
#define Real long double

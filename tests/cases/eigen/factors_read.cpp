// Factors that the program reads have derivatives of their own.
// link: eigen3
// builds: sanitized
#include <Eigen/Dense>

#include "harness.h"

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Matrix filled(const double* x) {
  Matrix a(3, 3);
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j)
      a(i, j) = x[(i + 2 * j) % 6] / (1 + (i + j) % 3) + (i == j ? 2 + i : 0);
  return a;
}

double likelihood(const double* x, int) {
  const Eigen::LLT<Matrix> factors(filled(x));
  const Eigen::VectorXd y = Eigen::Map<const Eigen::VectorXd>(x, 3);
  const Eigen::VectorXd whitened = factors.matrixL().solve(y);
  return y.dot(factors.solve(y)) + factors.matrixLLT().diagonal().array().log().sum() + whitened(2);
}

double pivoted(const double* x, int) {
  Matrix a = filled(x);
  const Eigen::LDLT<Matrix> symmetric(a);
  const double first = symmetric.vectorD().prod() / 10 + symmetric.solve(a.col(0)).sum();
  a.row(0).swap(a.row(2));
  const Eigen::PartialPivLU<Matrix> general(a);
  return first + general.matrixLU().sum() + general.solve(a.row(1).transpose()).sum();
}

double f(const double* x, int n) { return likelihood(x, n) + pivoted(x, n); }

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

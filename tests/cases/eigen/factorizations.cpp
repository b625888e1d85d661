// Solves by the implicit formula, with each factorisation.
// link: eigen3
// builds: sanitized
#include <Eigen/Dense>

#include "harness.h"

using Eigen::MatrixXd, Eigen::VectorXd;

MatrixXd filled(const double* x, int size) {
  MatrixXd a(size, size);
  for (int i = 0; i < size; ++i)
    for (int j = 0; j < size; ++j)
      a(i, j) = x[(i + 2 * j) % 6] / (1 + (i + j) % 3) + (i == j ? 2 + i : 0);
  return a;
}

double lu(const double* x, int) {
  MatrixXd a = filled(x, 5);
  a.row(0).swap(a.row(3));
  const Eigen::PartialPivLU<MatrixXd> factors(a);
  const VectorXd b = Eigen::Map<const VectorXd>(x, 5);
  const VectorXd y = factors.transpose().solve(factors.solve(b));
  return y.sum() + factors.determinant() / 500 + a.inverse()(1, 2);
}

// Each reads one triangle only.
double cholesky(const double* x, int) {
  const MatrixXd a = filled(x, 4);
  const Eigen::LLT<MatrixXd, Eigen::Upper> upper(a);
  if (upper.info() != Eigen::Success) return 0;
  return a.llt().solve(a.leftCols(2)).squaredNorm() + upper.solve(a.col(1)).sum() +
         a.ldlt().solve(a.col(0)).norm();
}

double f(const double* x, int n) { return lu(x, n) + cholesky(x, n); }

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

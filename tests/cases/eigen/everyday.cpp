// Matrices that pass through functions as views, and that broadcast.
// link: eigen3
// builds: sanitized
#include <Eigen/Dense>
#include <cmath>
#include <sstream>

#include "harness.h"

using Eigen::MatrixXd, Eigen::VectorXd;

[[gnu::noinline]] void damp(Eigen::Ref<VectorXd> v, const Eigen::Ref<const VectorXd>& by) {
  v.array() *= by.array().tanh();
}

double views(const double* x, int) {
  MatrixXd a = Eigen::Map<const MatrixXd>(x, 3, 2);
  damp(a.col(0), a.col(1));
  damp(a.col(1), 2 * a.col(0));
  std::ostringstream log;
  log << a.transpose();
  return a.sum();
}

double broadcast(const double* x, int) {
  MatrixXd a = Eigen::Map<const MatrixXd>(x, 2, 3);
  a.rowwise() -= a.colwise().mean().eval();
  a.array().colwise() *= a.rowwise().norm().array().eval();
  a += 0.1 * a.col(0).eval() * a.row(1).eval();
  Eigen::Index row = 0, column = 0;
  const double most = a.maxCoeff(&row, &column);
  return most * a(1 - row, column) + (a * a.row(0).asDiagonal()).cwiseAbs().sum() +
         a.replicate(2, 1)(3, 1);
}

double f(const double* x, int n) { return views(x, n) + broadcast(x, n); }

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

// Matrices that change size, live in containers, and pass through functions as views.
// link: eigen3
// builds: sanitized
#include <Eigen/Dense>
#include <cmath>
#include <sstream>
#include <vector>

#include "harness.h"

using Eigen::MatrixXd, Eigen::VectorXd, Eigen::Vector3d;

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

struct Layer {
  MatrixXd weights;
  VectorXd bias;
};

double network(const double* x, int) {
  std::vector<Layer> layers;
  layers.push_back({Eigen::Map<const MatrixXd>(x, 3, 2), VectorXd::LinSpaced(3, x[0], 1)});
  layers.push_back({Eigen::Map<const MatrixXd>(x, 2, 3), VectorXd::Zero(2)});
  VectorXd h = Eigen::Vector2d(x[1], x[2]);
  for (int pass = 0; pass < 2; ++pass)
    for (const Layer& layer : layers)
      h = (layer.weights * h + layer.bias).unaryExpr([](double e) { return std::tanh(e); });
  h.conservativeResize(3);
  h(2) = x[3];
  return h.prod();
}

double geometry(const double* x, int) {
  std::vector<Vector3d> corners = {Vector3d(x[0], x[1], 1), Vector3d::UnitY()};
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
  pose.translate(Vector3d(x[2], 0, x[3])).rotate(Eigen::AngleAxisd(x[4], corners[0].normalized()));
  for (Vector3d& corner : corners) corner = pose.inverse() * corner;
  return corners[0].dot(corners[1]);
}

double f(const double* x, int n) {
  return views(x, n) + broadcast(x, n) + network(x, n) + geometry(x, n);
}

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

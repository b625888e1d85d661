// Matrices that change size and live in containers.
// link: eigen3
// builds: sanitized
#include <Eigen/Dense>
#include <cmath>
#include <vector>

#include "harness.h"

using Eigen::MatrixXd, Eigen::VectorXd;

struct Layer {
  MatrixXd weights;
  VectorXd bias;
};

double f(const double* x, int) {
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

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

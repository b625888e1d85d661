// Rigid transforms of points in a container.
// link: eigen3
// builds: sanitized
#include <Eigen/Dense>
#include <vector>

#include "harness.h"

using Eigen::Vector3d;

double f(const double* x, int) {
  std::vector<Vector3d> corners = {Vector3d(x[0], x[1], 1), Vector3d::UnitY()};
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
  pose.translate(Vector3d(x[2], 0, x[3])).rotate(Eigen::AngleAxisd(x[4], corners[0].normalized()));
  for (Vector3d& corner : corners) corner = pose.inverse() * corner;
  return corners[0].dot(corners[1]);
}

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

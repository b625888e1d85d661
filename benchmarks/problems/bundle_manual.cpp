// Each camera's rotation becomes a matrix, once. An observation then adds only a torque to its
// camera, and the Jacobian of the rotation vector is applied to each camera's sum at the end.
#include <array>
#include <cmath>
#include <vector>

#include "bundle.h"

namespace bundle {

namespace {

struct Pose {
  double matrix[3][3];
  // With K the cross product by the rotation vector, its Jacobian is I + first K + second K^2.
  double first = 1.0 / 2, second = 1.0 / 6;
  double torque[3] = {};

  explicit Pose(const double* w) {
    const double angle2 = dot(w, w);
    double cosine = 1, sinc = 1;
    if (angle2 >= tiny_angle2) {
      const double angle = std::sqrt(angle2);
      cosine = std::cos(angle);
      sinc = std::sin(angle) / angle;
      first = (1 - cosine) / angle2;
      second = (1 - sinc) / angle2;
    }
    const double skew[3][3] = {{0, -w[2], w[1]}, {w[2], 0, -w[0]}, {-w[1], w[0], 0}};
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j)
        matrix[i][j] = (i == j ? cosine : 0) + sinc * skew[i][j] + first * w[i] * w[j];
  }
};

}  // namespace

double manual_grad(const Data& data, const double* __restrict theta, double* __restrict d_theta) {
  std::vector<Pose> poses;
  poses.reserve(data.cameras);
  for (int c = 0; c < data.cameras; ++c) poses.emplace_back(theta + c * camera_size);

  double total = 0;
  for (const Observation& observed : data.observations) {
    Pose& pose = poses[observed.camera];
    const auto& matrix = pose.matrix;
    const int camera_at = observed.camera * camera_size;
    const int point_at = data.cameras * camera_size + 3 * observed.point;
    const double *camera = theta + camera_at, *point = theta + point_at;
    const double focal = camera[6], k1 = camera[7], k2 = camera[8];

    const double rotated[3] = {dot(matrix[0], point), dot(matrix[1], point), dot(matrix[2], point)};
    const double inverse_depth = 1 / (rotated[2] + camera[5]);
    const double x = (rotated[0] + camera[3]) * inverse_depth;
    const double y = (rotated[1] + camera[4]) * inverse_depth;
    const double radius2 = x * x + y * y;
    const double distortion = 1 + radius2 * (k1 + radius2 * k2), scale = focal * distortion;
    const double miss_x = scale * x - observed.x, miss_y = scale * y - observed.y;
    total += miss_x * miss_x + miss_y * miss_y;

    const double d_scale = 2 * (miss_x * x + miss_y * y), d_distortion = d_scale * focal;
    const double d_radius2 = d_distortion * (k1 + 2 * radius2 * k2);
    const double d_x = 2 * inverse_depth * (miss_x * scale + d_radius2 * x);
    const double d_y = 2 * inverse_depth * (miss_y * scale + d_radius2 * y);
    const double d_seen[3] = {d_x, d_y, -(d_x * x + d_y * y)};
    const std::array<double, 3> torque = cross(rotated, d_seen);
    for (int i = 0; i < 3; ++i)
      d_theta[point_at + i] +=
          matrix[0][i] * d_seen[0] + matrix[1][i] * d_seen[1] + matrix[2][i] * d_seen[2];
    for (int i = 0; i < 3; ++i) pose.torque[i] += torque[i];
    for (int i = 0; i < 3; ++i) d_theta[camera_at + 3 + i] += d_seen[i];
    d_theta[camera_at + 6] += d_scale * distortion;
    d_theta[camera_at + 7] += d_distortion * radius2;
    d_theta[camera_at + 8] += d_distortion * radius2 * radius2;
  }

  for (int c = 0; c < data.cameras; ++c) {
    const Pose& pose = poses[c];
    const double* rotation = theta + c * camera_size;
    const std::array<double, 3> once = cross(rotation, pose.torque);
    const std::array<double, 3> twice = cross(rotation, once.data());
    for (int i = 0; i < 3; ++i)
      d_theta[c * camera_size + i] +=
          pose.torque[i] - pose.first * once[i] + pose.second * twice[i];
  }
  return total;
}

}  // namespace bundle

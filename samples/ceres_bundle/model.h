// The reprojection error of bundle adjustment, and its Jacobian.
#pragma once

#include <cmath>

namespace bundle {

/// A camera is a rotation vector, a translation, a focal length and two radial distortions.
inline constexpr int camera_size = 9, point_size = 3, residual_size = 2;

/// It is a template only so that Ceres's Jets can run the same code.
template <class T>
void reproject(const T* camera, const T* point, const double* observed, T* residual) {
  using std::cos, std::sin, std::sqrt;
  const T* w = camera;
  const T angle2 = w[0] * w[0] + w[1] * w[1] + w[2] * w[2];
  const T cross[3] = {w[1] * point[2] - w[2] * point[1], w[2] * point[0] - w[0] * point[2],
                      w[0] * point[1] - w[1] * point[0]};
  T seen[3];
  if (angle2 > 1e-16) {
    const T angle = sqrt(angle2), cosine = cos(angle), sinc = sin(angle) / angle;
    const T along = (w[0] * point[0] + w[1] * point[1] + w[2] * point[2]) * (1.0 - cosine) / angle2;
    for (int i = 0; i < 3; ++i) seen[i] = cosine * point[i] + sinc * cross[i] + along * w[i];
  } else {
    for (int i = 0; i < 3; ++i) seen[i] = point[i] + cross[i];
  }
  const T depth = seen[2] + camera[5];
  const T x = (seen[0] + camera[3]) / depth, y = (seen[1] + camera[4]) / depth;
  const T radius2 = x * x + y * y;
  const T scale = camera[6] * (1.0 + radius2 * (camera[7] + radius2 * camera[8]));
  residual[0] = scale * x - observed[0];
  residual[1] = scale * y - observed[1];
}

/// Also sets `jacobian`, whose rows each hold the camera's columns and then the point's.
void reproject_jacobian(const double* camera, const double* point, const double* observed,
                        double* residual, double* jacobian);

}  // namespace bundle

// The summed squared reprojection error of a bundle adjustment, by cameras and points.
// It tests small helpers on short arrays, gathered parameters, and work that observations share.
#pragma once

#include <array>
#include <cmath>
#include <vector>

namespace bundle {

/// A camera is a rotation vector, a translation, a focal length and two coefficients of distortion.
inline constexpr int camera_size = 9;

/// Below this squared angle, a rotation is its first-order term to within rounding.
inline constexpr double tiny_angle2 = 1e-16;

struct Observation {
  int camera, point;
  double x, y;
};

/// The parameters are cameras[cameras, camera_size], then points[points, 3].
struct Data {
  int cameras, points;
  std::vector<Observation> observations;
};

template <class T>
T dot(const T* a, const T* b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

template <class T>
std::array<T, 3> cross(const T* a, const T* b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Rodrigues' formula.
template <class T>
std::array<T, 3> rotate(const T* rotation, const T* point) {
  std::array<T, 3> rotated;
  const T angle2 = dot(rotation, rotation);
  if (angle2 < tiny_angle2) {
    const std::array<T, 3> across = cross(rotation, point);
    for (int i = 0; i < 3; ++i) rotated[i] = point[i] + across[i];
    return rotated;
  }
  const T angle = std::sqrt(angle2);
  const T cosine = std::cos(angle), sine = std::sin(angle);
  T axis[3];
  for (int i = 0; i < 3; ++i) axis[i] = rotation[i] / angle;
  const std::array<T, 3> across = cross(axis, point);
  const T along = dot(axis, point) * (1 - cosine);
  for (int i = 0; i < 3; ++i) rotated[i] = point[i] * cosine + across[i] * sine + axis[i] * along;
  return rotated;
}

template <class T>
std::array<T, 2> project(const T* camera, const T* point) {
  std::array<T, 3> seen = rotate(camera, point);
  for (int i = 0; i < 3; ++i) seen[i] += camera[3 + i];
  const T x = seen[0] / seen[2], y = seen[1] / seen[2];
  const T radius2 = x * x + y * y;
  const T scale = camera[6] * (1 + radius2 * (camera[7] + radius2 * camera[8]));
  return {scale * x, scale * y};
}

template <class T>
T error(const Data& data, const T* theta) {
  const T* points = theta + data.cameras * camera_size;
  T total = 0.0;
  for (const Observation& observed : data.observations) {
    const std::array<T, 2> pixel =
        project(theta + observed.camera * camera_size, points + 3 * observed.point);
    const T miss_x = pixel[0] - observed.x, miss_y = pixel[1] - observed.y;
    total += miss_x * miss_x + miss_y * miss_y;
  }
  return total;
}

/// Both return `error` and add its gradient to `d_theta`.
double error_grad(const Data& data, const double* theta, double* d_theta);
double manual_grad(const Data& data, const double* theta, double* d_theta);

}  // namespace bundle

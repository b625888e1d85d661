// The discrete adjoint of RK4. Each stage keeps its angles with their sines and cosines; the rates
// are linear in the velocities, so those are not kept. A slack spring at each end of the chain
// removes the branches, and the springs' adjoint is a gather.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "pendulums.h"

namespace pendulums {

namespace {

constexpr int stages = 4;
constexpr double weights[stages] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};
constexpr double leads[stages] = {0.5, 0.5, 1, 0};  // How far each stage's rates move the next.

/// For each stage, the angles with a zero on each side, then their sines and cosines.
class History {
 public:
  explicit History(const Data& data)
      : stride_(3 * data.count + 2),
        values_(std::make_unique_for_overwrite<double[]>((stages * data.steps + 1) * stride_)) {}

  double* angles(int step, int stage) { return &values_[(stages * step + stage) * stride_ + 1]; }

 private:
  std::size_t stride_;
  std::unique_ptr<double[]> values_;
};

/// Spring i of `springs` is on the left of pendulum i.
double integrate(const Data& data, const double* theta, const double* springs, History& history) {
  const int count = data.count;
  const double dt = data.dt, damping = data.damping;
  const double* gravity = theta + 2 * count;
  std::vector<double> sums(theta, theta + 2 * count), start(count), trial(count);
  double *angle_sums = sums.data(), *velocity_sums = angle_sums + count;
  double *start_velocities = start.data(), *velocities = trial.data();
  std::copy_n(theta, count, history.angles(0, 0));

  double total = 0;
  for (int t = 0; t < data.steps; ++t) {
    const double* start_angles = history.angles(t, 0);
#pragma omp simd
    for (int i = 0; i < count; ++i) start_velocities[i] = velocities[i] = velocity_sums[i];
    for (int stage = 0; stage < stages; ++stage) {
      double *angles = history.angles(t, stage), *next = history.angles(t, stage + 1);
      double *sines = angles + count + 1, *cosines = sines + count;
      angles[-1] = angles[count] = 0;
      for (int i = 0; i < count; ++i) {
        const double angle = angles[i];
        sines[i] = std::sin(angle);
        cosines[i] = std::cos(angle);
      }
      const double weight = dt * weights[stage], lead = dt * leads[stage];
#pragma omp simd
      for (int i = 0; i < count; ++i) {
        const double velocity = velocities[i];
        const double acceleration = springs[i] * (angles[i - 1] - angles[i]) +
                                    springs[i + 1] * (angles[i + 1] - angles[i]) -
                                    gravity[i] * sines[i] - damping * velocity;
        angle_sums[i] += weight * velocity;
        velocity_sums[i] += weight * acceleration;
        next[i] = start_angles[i] + lead * velocity;
        velocities[i] = start_velocities[i] + lead * acceleration;
      }
    }

    double* angles = history.angles(t + 1, 0);
    const double* observed = &data.observed[t * count];
#pragma omp simd reduction(+ : total)
    for (int i = 0; i < count; ++i) {
      angles[i] = angle_sums[i];
      total += (angle_sums[i] - observed[i]) * (angle_sums[i] - observed[i]);
    }
  }
  return 0.5 * dt * total;
}

}  // namespace

double manual_grad(const Data& data, const double* theta, double* d_theta) {
  const int count = data.count;
  const double dt = data.dt, damping = data.damping;
  const double* gravity = theta + 2 * count;
  std::vector<double> springs(count + 1), d_springs(count);
  std::copy_n(gravity + count, count - 1, &springs[1]);
  History history(data);
  const double total = integrate(data, theta, springs.data(), history);

  // The adjoints of the state before a step, and after it.
  std::vector<double> d_angles(count), d_velocities(count), d_after(2 * count);
  // The adjoints of one stage's rates. Each stage finds those of the stage before it.
  std::vector<double> d_speeds(count), padded(2 * (count + 2));
  double *d_pushes = &padded[1], *d_earlier_pushes = d_pushes + count + 2;
  double* d_gravity = d_theta + 2 * count;
  for (int t = data.steps - 1; t >= 0; --t) {
    const double *reached = history.angles(t + 1, 0), *observed = &data.observed[t * count];
    const double last_weight = dt * weights[stages - 1];
#pragma omp simd
    for (int i = 0; i < count; ++i) {
      const double d_angle = d_angles[i] + dt * (reached[i] - observed[i]);
      d_after[i] = d_angles[i] = d_angle;
      d_after[count + i] = d_velocities[i];
      d_speeds[i] = last_weight * d_angle;
      d_pushes[i] = last_weight * d_velocities[i];
    }
    for (int stage = stages - 1; stage >= 0; --stage) {
      const double* angles = history.angles(t, stage);
      const double *sines = angles + count + 1, *cosines = sines + count;
      const int earlier = std::max(stage - 1, 0);
      const double weight = dt * weights[earlier], lead = dt * leads[earlier];
#pragma omp simd
      for (int i = 0; i < count; ++i) {
        const double d_push = d_pushes[i], d_tension = d_pushes[i - 1] - d_push;
        const double d_angle = springs[i] * d_tension +
                               springs[i + 1] * (d_pushes[i + 1] - d_push) -
                               gravity[i] * cosines[i] * d_push;
        const double d_velocity = d_speeds[i] - damping * d_push;
        d_gravity[i] -= d_push * sines[i];
        d_springs[i] += d_tension * (angles[i] - angles[i - 1]);
        d_angles[i] += d_angle;
        d_velocities[i] += d_velocity;
        d_speeds[i] = weight * d_after[i] + lead * d_angle;
        d_earlier_pushes[i] = weight * d_after[count + i] + lead * d_velocity;
      }
      std::swap(d_pushes, d_earlier_pushes);
    }
  }

  for (int i = 0; i < count; ++i) {
    d_theta[i] += d_angles[i];
    d_theta[count + i] += d_velocities[i];
  }
  for (int i = 1; i < count; ++i) d_gravity[count + i - 1] += d_springs[i];
  return total;
}

}  // namespace pendulums

// Checks the derivatives of an expression in x, y and z, in both modes.
#pragma once

#include <adjoin/adjoin.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <type_traits>
#include <vector>

namespace rule_check {

using Triple = std::array<double, 3>;

/// Finite differences give the expected gradient, unless the point is a corner and states its own.
struct Point {
  Point(double x, double y = 0, double z = 0) : at{x, y, z} {}

  Point slopes(double x, double y = 0, double z = 0) const {
    Point corner = *this;
    corner.gradient = Triple{x, y, z};
    return corner;
  }

  Triple at;
  std::optional<Triple> gradient;
};

template <class T>
struct Subject {
  double (*reference)(double, double, double);
  T (*primal)(T, T, T);
  T (*forward)(T, T, T, T, T, T, T&);
  T (*gradient)(T, T&, T, T&, T, T&);
};

/// Central differences at two step sizes, extrapolated to cancel the error of second order.
inline double richardson(double (*f)(double, double, double), const Triple& at, int axis) {
  const auto central = [&](double step) {
    Triple above = at, below = at;
    above[axis] += step;
    below[axis] -= step;
    return (f(above[0], above[1], above[2]) - f(below[0], below[1], below[2])) / (2 * step);
  };
  constexpr double step = 1.0 / 4096;
  return (4 * central(step / 2) - central(step)) / 3;
}

template <class T>
void check_point(const Subject<T>& subject, const Point& point) {
  const T x = T(point.at[0]), y = T(point.at[1]), z = T(point.at[2]);
  SCOPED_TRACE(testing::Message() << "at (" << x << ", " << y << ", " << z << ")");
  const double tolerance = std::is_same_v<T, float> ? 2e-5 : point.gradient ? 1e-13 : 1e-8;
  const double value = double(subject.primal(x, y, z));

  T adjoint[3] = {};
  EXPECT_NEAR(double(subject.gradient(x, adjoint[0], y, adjoint[1], z, adjoint[2])), value,
              tolerance * std::fabs(value));

  for (int axis = 0; axis < 3; ++axis) {
    const double expected =
        point.gradient ? (*point.gradient)[axis] : richardson(subject.reference, point.at, axis);
    // A stated slope is exact, so however small it is, it is held to a relative tolerance.
    const double scale = std::max(std::fabs(expected), point.gradient ? 0.0 : 1.0);
    EXPECT_NEAR(double(adjoint[axis]), expected, tolerance * scale) << "reverse, axis " << axis;

    T tangent = -7;  // The derivative must overwrite it, even with a zero.
    const T result = subject.forward(x, T(axis == 0), y, T(axis == 1), z, T(axis == 2), tangent);
    EXPECT_NEAR(double(result), value, tolerance * std::fabs(value));
    EXPECT_NEAR(double(tangent), expected, tolerance * scale) << "forward, axis " << axis;
  }
}

template <class T>
void check(const Subject<T>& subject, const std::vector<Point>& points) {
  for (const Point& point : points) check_point(subject, point);
}

}  // namespace rule_check

/// Defines a test of `expression`, evaluated in the type T, at each of the points that follow.
// clang-format off
#define RULE_TEST(suite, name, T, expression, ...)                                               \
  double name##_reference([[maybe_unused]] double x, [[maybe_unused]] double y,                  \
                          [[maybe_unused]] double z) {                                           \
    return double(expression);                                                                   \
  }                                                                                              \
  T name##_primal([[maybe_unused]] T x, [[maybe_unused]] T y, [[maybe_unused]] T z) {            \
    return expression;                                                                           \
  }                                                                                              \
  ADJOIN_FORWARD(name##_primal, x, y, z, return)                                                 \
  T name##_forward(T x, T d_x, T y, T d_y, T z, T d_z, T& d_result);                             \
  ADJOIN_GRADIENT(name##_primal, x, y, z)                                                        \
  T name##_gradient(T x, T& d_x, T y, T& d_y, T z, T& d_z);                                      \
  TEST(suite, name) {                                                                            \
    using rule_check::Point;                                                                     \
    rule_check::check<T>({name##_reference, name##_primal, name##_forward, name##_gradient},     \
                         std::vector<Point>({__VA_ARGS__}));                                     \
  }
// clang-format on

// Functions as values: stored, copied, returned, recursive and chosen at run time.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <vector>

#include "harness.h"

using Curve = std::function<double(double)>;

double half(double t) { return t / 2; }
float half(float t) { return t / 2; }
Curve scaled(double by) {
  return [by](double t) { return by * std::sin(t); };
}
Curve fixed() {
  return [](double t) { return t * t; };
}
Curve composed(const Curve& outer, const Curve& inner) {
  return [=](double t) { return outer(inner(t)); };
}

double stored(const double* x, int) {
  std::vector<Curve> curves = {scaled(x[0]), fixed()};
  curves.emplace_back(static_cast<double (*)(double)>(half));
  curves.push_back(composed(curves[0], curves[1]));
  Curve none;
  double y = x[1];
  for (const Curve& curve : curves) y += curve(y);
  return none ? 0 : y;
}

double recursive(const double* x, int n) {
  std::function<double(int)> horner = [&](int i) {
    return i == n ? 1 : x[i] + x[0] * horner(i + 1);
  };
  return horner(1);
}

double with_state(const double* x, int n) {
  std::function<void(double, double&)> smooth = [last = 0.0](double e, double& out) mutable {
    out = last = 0.5 * last * e + e;
  };
  double out = 0;
  for (int i = 0; i < n; ++i) smooth(x[i], out);
  return out;
}

double apply_twice(double (*g)(double), double t) { return g(g(t)); }

double pointers(const double* x, int) {
  double (*chosen)(double) = [](double t) { return t * std::exp(t); };
  if (x[1] > 0) chosen = half;
  return apply_twice(chosen, x[0]) * apply_twice(chosen, 0.25) + apply_twice(std::cos, x[2]);
}

double for_the_library(const double* x, int) {
  int order[] = {2, 0, 1};
  std::qsort(order, 3, sizeof(int), [](const void* a, const void* b) {
    return *static_cast<const int*>(a) - *static_cast<const int*>(b);
  });
  return x[order[0]] * x[order[2]];
}

double bound(const double* x, int) {
  const auto times =
      std::bind(std::multiplies<>(), x[0], std::placeholders::_1);  // NOLINT(modernize-avoid-bind)
  double y = x[2];
  const auto reference = std::ref(y);
  reference.get() *= x[3];
  return std::invoke(times, y);
}

double f(const double* x, int n) {
  return stored(x, n) + recursive(x, n) + with_state(x, n) + pointers(x, n) +
         for_the_library(x, n) + bound(x, n);
}

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

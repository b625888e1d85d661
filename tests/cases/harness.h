// Declares the derivatives of a case's `f` and checks them at the case's `points`.
#pragma once

#include <adjoin/adjoin.h>

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <vector>

// Expected derivatives come from finite differences of f, so f must be smooth within 0.01 of x,
// unless the point gives them.
struct Point {
  std::vector<double> x;
  std::vector<double> gradient = {};
  std::vector<double> hessian = {};  // Row-major. The first-order modes pass over it.
  double tolerance = 1e-9;           // Relative.
};
using Points = std::vector<Point>;

// Every case defines these two.
double f(const double* x, int n);
extern const Points points;

namespace harness {

ADJOIN_FORWARD(f, x, return)
double f_forward(const double* x, const double* tx, int n, double& tresult);

ADJOIN_REVERSE(f, x, return)
double f_reverse(const double* x, double* dx, int n, double seed);

// The oracle. Nothing below this line is differentiated.

using Vector = std::vector<double>;

inline double f_moved(Vector x, int i, double by) {
  x[i] += by;
  return f(x.data(), static_cast<int>(x.size()));
}

// Richardson extrapolation of a central difference, whose error is even in its step.
inline double first_difference(const Vector& x, int i) {
  const auto quotient = [&](double h) { return (f_moved(x, i, h) - f_moved(x, i, -h)) / (2 * h); };
  const double h = 1.0 / 256;
  return (64 * quotient(h / 4) - 20 * quotient(h / 2) + quotient(h)) / 45;
}

// One point, the derivatives expected there, and the comparisons made against them.
class Trial {
 public:
  const int n;
  Vector x;
  double value;
  Vector gradient;
  Vector seen;  // Every number compared so far.

  Trial(const char* mode, std::size_t index, const Point& point)
      : n(static_cast<int>(point.x.size())),
        x(point.x),
        value(f(x.data(), n)),
        gradient(point.gradient),
        mode_(mode),
        index_(index),
        tolerance_(point.tolerance),
        scale_(std::fabs(value)) {
    if (gradient.empty())
      for (int i = 0; i < n; ++i) gradient.push_back(first_difference(x, i));
    for (double slope : gradient) scale_ = std::fmax(scale_, std::fabs(slope));
  }

  void expect(const char* what, int i, double got, double want) {
    seen.push_back(got);
    if (std::fabs(got - want) <= tolerance_ * (std::fabs(want) + 0.1 * scale_) + 1e-14) return;
    ++failures_;
    std::printf("%s, point %zu: %s", mode_, index_, what);
    if (i >= 0) std::printf(" %d", i);
    std::printf(" is %.15g, expected %.15g\n", got, want);
  }

  void expect_value(double got) { expect("the returned value", -1, got, value); }

  double slope_along(const Vector& v) const {
    double sum = 0;
    for (int i = 0; i < n; ++i) sum += gradient[i] * v[i];
    return sum;
  }

  bool passed() const { return failures_ == 0; }

 private:
  const char* mode_;
  std::size_t index_;
  double tolerance_;
  double scale_;
  int failures_ = 0;
};

// Directions 0 to n - 1 are the axes; later ones are dense.
inline Vector direction(int k, int n) {
  Vector v(n);
  for (int i = 0; i < n; ++i) v[i] = k < n ? i == k : std::cos(1.0 + 2.3 * i + 0.7 * k);
  return v;
}

// What a shadow holds before the call: adjoints are added to it, tangent results replace it.
inline double prior(int i) { return 0.5 + 0.25 * i; }

inline void check_forward(Trial& t) {
  for (int k = 0; k <= t.n; ++k) {
    const Vector v = direction(k, t.n);
    double tresult = prior(k);
    t.expect_value(f_forward(t.x.data(), v.data(), t.n, tresult));
    t.expect("the tangent along direction", k, tresult, t.slope_along(v));
  }
}

inline void check_reverse(Trial& t) {
  for (double seed : {1.0, -1.75}) {
    Vector dx(t.n);
    for (int i = 0; i < t.n; ++i) dx[i] = prior(i);
    t.expect_value(f_reverse(t.x.data(), dx.data(), t.n, seed));
    for (int i = 0; i < t.n; ++i)
      t.expect("the amount added to adjoint", i, dx[i] - prior(i), seed * t.gradient[i]);
  }
}

inline bool passes(const char* mode, void (&check)(Trial&), std::size_t index) {
  Trial trial(mode, index, points[index]);
  check(trial);
  if (!trial.passed()) return false;

  const Vector first = trial.seen;
  check(trial);
  for (int i = 0; i < std::ssize(first); ++i)
    trial.expect("on the second call, number", i, trial.seen[first.size() + i], first[i]);
  for (int i = 0; i < trial.n; ++i)
    trial.expect("afterwards, input", i, trial.x[i], points[index].x[i]);
  return trial.passed();
}

}  // namespace harness

int main() {  // NOLINT(misc-definitions-in-headers): each case is one translation unit.
  bool ok = !points.empty();
  for (std::size_t i = 0; i < points.size(); ++i) {
    ok &= harness::passes("forward", harness::check_forward, i);
    ok &= harness::passes("reverse", harness::check_reverse, i);
  }
  if (ok) std::puts("ok");
  return ok ? 0 : 1;
}

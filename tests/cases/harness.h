// Declares the derivatives of a case's `f` in seven modes, and checks them at the case's `points`.
//
// A case may define FIRST_ORDER_ONLY. With FIRST_PASS, the second derivatives are left for a second
// run of Adjoin, on the output of the first.
#pragma once

#include <adjoin/adjoin.h>

#include <cmath>
#include <cstdio>
#include <vector>

// Expected derivatives come from finite differences of f, so f must be smooth within 0.01 of x,
// unless the point gives them. Second order skips a point that gives a gradient and no Hessian.
struct Point {
  std::vector<double> x;
  std::vector<double> gradient = {};
  std::vector<double> hessian = {};  // row-major
  double tolerance = 1e-9;           // relative, for the value and first derivatives
};
using Points = std::vector<Point>;

// Every case defines these two.
double f(const double* x, int n);
extern const Points points;

namespace harness {

constexpr int max_inputs = 32;
constexpr int lanes = 4;

ADJOIN_FORWARD(f, x, return)
double f_forward(const double* x, const double* tx, int n, double& tresult);

ADJOIN_REVERSE(f, x, return)
double f_reverse(const double* x, double* dx, int n, double seed);

ADJOIN_PULLBACK(f, x, return)
adjoin::Pullback f_pullback(const double* x, double* dx, int n, const double& seed);

ADJOIN_FORWARD(f, x, return, width = 4)
double f_forward_batch(const double* x, const adjoin::Lanes<double, 4>* tx, int n,
                       adjoin::Lanes<double, 4>& tresult);

ADJOIN_REVERSE(f, x, return, width = 4)
double f_reverse_batch(const double* x, adjoin::Lanes<double, 4>* dx, int n,
                       const adjoin::Lanes<double, 4>& seed);

#ifndef FIRST_ORDER_ONLY
ADJOIN_GRADIENT(f, x)
double f_gradient(const double* x, double* dx, int n);

#ifndef FIRST_PASS
ADJOIN_FORWARD(f_gradient, x, dx, return)
#endif
double f_gradient_forward(const double* x, const double* tx, double* dx, double* tdx, int n,
                          double& tresult);

// f plus its slope along v. The gradient of this is f's gradient plus its Hessian times v.
inline double tangent_plane(const double* x, const double* v, int n) {
  double dx[max_inputs] = {};
  double height = f_gradient(x, dx, n);
  for (int i = 0; i < n; ++i) height += dx[i] * v[i];
  return height;
}

#ifndef FIRST_PASS
ADJOIN_GRADIENT(tangent_plane, x)
#endif
double tangent_plane_gradient(const double* x, double* dx, const double* v, int n);
#endif

// The oracle. Nothing below this line is differentiated.

using Vector = std::vector<double>;

// Richardson extrapolation of a difference quotient whose error is even in its step.
template <class Quotient>
double extrapolate(Quotient quotient) {
  const double h = 1.0 / 256;
  const double coarse = quotient(h), medium = quotient(h / 2), fine = quotient(h / 4);
  return (64 * fine - 20 * medium + coarse) / 45;
}

inline double f_moved(Vector x, int i, double by_i, int j, double by_j) {
  x[i] += by_i;
  x[j] += by_j;
  return f(x.data(), static_cast<int>(x.size()));
}

inline double first_difference(const Vector& x, int i) {
  return extrapolate(
      [&](double h) { return (f_moved(x, i, h, i, 0) - f_moved(x, i, -h, i, 0)) / (2 * h); });
}

inline double second_difference(const Vector& x, int i, int j) {
  return extrapolate([&](double h) {
    const double above = f_moved(x, i, h, j, h) - f_moved(x, i, h, j, -h);
    const double below = f_moved(x, i, -h, j, h) - f_moved(x, i, -h, j, -h);
    return (above - below) / (4 * h * h);
  });
}

// One point, the derivatives expected there, and the comparisons made against them.
class Trial {
 public:
  const int n;
  Vector x;
  double value;
  Vector gradient, hessian;
  Vector seen;  // every number compared so far

  Trial(const char* mode, int index, const Point& point, int order)
      : n(static_cast<int>(point.x.size())),
        x(point.x),
        value(f(x.data(), n)),
        gradient(point.gradient),
        hessian(point.hessian),
        mode_(mode),
        index_(index),
        tolerance_(point.tolerance) {
    if (gradient.empty())
      for (int i = 0; i < n; ++i) gradient.push_back(first_difference(x, i));
    if (order == 2 && hessian.empty())
      for (int i = 0; i < n * n; ++i) hessian.push_back(second_difference(x, i / n, i % n));
    scale_ = std::fabs(value);
    for (double slope : gradient) scale_ = std::fmax(scale_, std::fabs(slope));
  }

  void expect(const char* what, int i, double got, double want, int order = 1) {
    seen.push_back(got);
    const double tolerance = order == 2 ? std::fmax(tolerance_, 2e-7) : tolerance_;
    if (std::fabs(got - want) <= tolerance * (std::fabs(want) + 0.1 * scale_) + 1e-14) return;
    ++failures_;
    std::printf("%s, point %d: %s", mode_, index_, what);
    if (i >= 0) std::printf(" %d", i);
    std::printf(" is %.15g, expected %.15g\n", got, want);
  }

  void expect_value(double got) { expect("the returned value", -1, got, value); }

  double slope_along(const Vector& v) const { return dot(gradient.data(), v); }
  double curvature_along(int i, const Vector& v) const { return dot(&hessian[i * n], v); }
  bool passed() const { return failures_ == 0; }

 private:
  double dot(const double* row, const Vector& v) const {
    double sum = 0;
    for (int i = 0; i < n; ++i) sum += row[i] * v[i];
    return sum;
  }

  const char* mode_;
  int index_;
  double tolerance_;
  double scale_ = 0;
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

inline Vector priors(int n) {
  Vector v(n);
  for (int i = 0; i < n; ++i) v[i] = prior(i);
  return v;
}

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
    Vector dx = priors(t.n);
    t.expect_value(f_reverse(t.x.data(), dx.data(), t.n, seed));
    for (int i = 0; i < t.n; ++i)
      t.expect("the amount added to adjoint", i, dx[i] - prior(i), seed * t.gradient[i]);
  }
}

inline void check_pullback(Trial& t) {
  Vector x = t.x, dx = priors(t.n);
  double seed = 0;
  adjoin::Pullback backward = f_pullback(x.data(), dx.data(), t.n, seed);
  x.assign(x.size(), NAN);
  seed = -1.75;
  backward();
  for (int i = 0; i < t.n; ++i)
    t.expect("the amount added to adjoint", i, dx[i] - prior(i), seed * t.gradient[i]);
}

inline void check_forward_batch(Trial& t) {
  for (int first = 0; first <= t.n; first += lanes) {
    std::vector<adjoin::Lanes<double, lanes>> tx(t.n);
    adjoin::Lanes<double, lanes> tresult;
    for (int lane = 0; lane < lanes; ++lane) {
      const Vector v = direction(first + lane, t.n);
      for (int i = 0; i < t.n; ++i) tx[i][lane] = v[i];
      tresult[lane] = prior(lane);
    }
    t.expect_value(f_forward_batch(t.x.data(), tx.data(), t.n, tresult));
    for (int k = first; k < first + lanes; ++k)
      t.expect("the tangent along direction", k, tresult[k - first],
               t.slope_along(direction(k, t.n)));
  }
}

inline void check_reverse_batch(Trial& t) {
  const double seeds[lanes] = {0.0, 1.0, -1.75, 0.375};
  std::vector<adjoin::Lanes<double, lanes>> dx(t.n);
  adjoin::Lanes<double, lanes> seed;
  for (int lane = 0; lane < lanes; ++lane) {
    seed[lane] = seeds[lane];
    for (int i = 0; i < t.n; ++i) dx[i][lane] = prior(i + lane);
  }
  t.expect_value(f_reverse_batch(t.x.data(), dx.data(), t.n, seed));
  for (int lane = 0; lane < lanes; ++lane)
    for (int i = 0; i < t.n; ++i)
      t.expect("the amount added to a lane of adjoint", i, dx[i][lane] - prior(i + lane),
               seeds[lane] * t.gradient[i]);
}

#ifndef FIRST_ORDER_ONLY
inline void check_hessian(Trial& t) {
  for (int k = 0; k <= t.n; ++k) {
    const Vector v = direction(k, t.n);
    Vector dx = priors(t.n), tdx = priors(t.n);
    double tresult = prior(k);
    t.expect_value(f_gradient_forward(t.x.data(), v.data(), dx.data(), tdx.data(), t.n, tresult));
    t.expect("the tangent along direction", k, tresult, t.slope_along(v));
    for (int i = 0; i < t.n; ++i) {
      t.expect("the amount added to adjoint", i, dx[i] - prior(i), t.gradient[i]);
      t.expect("Hessian times direction, row", i, tdx[i] - prior(i), t.curvature_along(i, v), 2);
    }
  }
}

inline void check_reverse_reverse(Trial& t) {
  for (int k = 0; k <= t.n; ++k) {
    const Vector v = direction(k, t.n);
    Vector dx = priors(t.n);
    const double height = tangent_plane_gradient(t.x.data(), dx.data(), v.data(), t.n);
    t.expect("the returned value", -1, height, t.value + t.slope_along(v));
    for (int i = 0; i < t.n; ++i)
      t.expect("the amount added to adjoint", i, dx[i] - prior(i),
               t.gradient[i] + t.curvature_along(i, v), 2);
  }
}
#endif

struct Mode {
  const char* name;
  int order;
  void (*check)(Trial&);
};

inline bool passes(const Mode& mode, int index, const Point& point) {
  Trial trial(mode.name, index, point, mode.order);
  mode.check(trial);
  if (!trial.passed()) return false;

  const Vector first = trial.seen;
  mode.check(trial);
  for (int i = 0; i < std::ssize(first); ++i)
    trial.expect("on the second call, number", i, trial.seen[first.size() + i], first[i]);
  for (int i = 0; i < trial.n; ++i) trial.expect("afterwards, input", i, trial.x[i], point.x[i]);
  return trial.passed();
}

inline const std::vector<Mode> modes = {
    {"forward", 1, check_forward},
    {"reverse", 1, check_reverse},
    {"pullback", 1, check_pullback},
    {"forward_batch", 1, check_forward_batch},
    {"reverse_batch", 1, check_reverse_batch},
#ifndef FIRST_ORDER_ONLY
    {"hessian", 2, check_hessian},
    {"reverse_reverse", 2, check_reverse_reverse},
#endif
};

}  // namespace harness

int main() {  // NOLINT(misc-definitions-in-headers): each case is one translation unit.
  bool ok = !points.empty();
  for (const harness::Mode& mode : harness::modes) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Point& point = points[i];
      if (mode.order == 1 || point.gradient.empty() || !point.hessian.empty())
        ok &= harness::passes(mode, static_cast<int>(i), point);
    }
  }
  if (ok) std::puts("ok");
  return ok ? 0 : 1;
}

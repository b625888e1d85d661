// Boost.Math's interpolators, quadrature and tools, as Debian ships them.
// builds: sanitized
#include <boost/math/interpolators/barycentric_rational.hpp>
#include <boost/math/interpolators/cardinal_cubic_b_spline.hpp>
#include <boost/math/interpolators/makima.hpp>
#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <boost/math/quadrature/trapezoidal.hpp>
#include <boost/math/special_functions/legendre.hpp>
#include <boost/math/tools/polynomial.hpp>
#include <boost/math/tools/roots.hpp>
#include <cmath>
#include <utility>
#include <vector>

#include "harness.h"

namespace math = boost::math;

double spline(const double* x, int n) {
  const math::interpolators::cardinal_cubic_b_spline<double> curve(x, n, 0.0, 0.4);
  return curve(x[0]) * curve.prime(x[2]);
}

double rational(const double* x, int n) {
  const std::vector<double> knots = {0, 0.3, 1, 1.5, 1.8 + x[4], 3};
  const math::barycentric_rational<double> curve(knots.data(), x, n, 2);
  return curve(x[0]);
}

double akima(const double* x, int n) {
  const math::interpolators::makima<std::vector<double>> curve({0, 0.3, 1, 1.7, 2, 3},
                                                               std::vector<double>(x, x + n));
  return curve(x[0]);
}

double gauss(const double* x, int) {
  const auto bell = [&](double t) { return std::exp(-x[0] * t * t); };
  return math::quadrature::gauss<double, 10>::integrate(bell, x[1], x[2]) *
         math::quadrature::gauss_kronrod<double, 15>::integrate(bell, x[5], x[3], 5, 1e-13);
}

double trapezoids(const double* x, int) {
  return math::quadrature::trapezoidal([&](double t) { return 1 / (2 + x[0] * std::cos(t)); }, 0.0,
                                       2 * M_PI, 1e-13);
}

double polynomials(const double* x, int) {
  const math::tools::polynomial<double> p(x, x + 3), q(x + 3, x + 6);
  return (p * q + p).prime().evaluate(x[0]) + math::legendre_p(4, x[1]);
}

double root(const double* x, int) {
  const auto kepler = [&](double e) {
    return std::pair(e - x[4] * std::sin(e) - x[0], 1 - x[4] * std::cos(e));
  };
  return math::tools::newton_raphson_iterate(kepler, 1.0, 0.0, 3.0, 52);
}

double f(const double* x, int n) {
  return spline(x, n) + rational(x, n) + akima(x, n) + gauss(x, n) + trapezoids(x, n) +
         polynomials(x, n) + root(x, n);
}

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

// Forward rules for C++17's mathematical special functions, in the form that cmath.h describes.
// The order of a Bessel function has no closed-form derivative. It is not listed, so an active one
// is an error.
#pragma once

#include <adjoin/adjoin.h>

#include <cmath>

#ifdef __cpp_lib_math_special_functions
namespace adjoin::detail::rules {

// Orthogonal polynomials

ADJOIN_FORWARD_RULE(std::hermite, x, return)
template <class T>
T hermite_tangent(unsigned n, T x, T d_x, T& d_r) {
  const T slope = n == 0 ? T(0) : 2 * T(n) * std::hermite(n - 1, x);
  d_r = slope * d_x;
  return std::hermite(n, x);
}

ADJOIN_FORWARD_RULE(std::laguerre, x, return)
template <class T>
T laguerre_tangent(unsigned n, T x, T d_x, T& d_r) {
  const T slope = n == 0 ? T(0) : -std::assoc_laguerre(n - 1, 1u, x);
  d_r = slope * d_x;
  return std::laguerre(n, x);
}

ADJOIN_FORWARD_RULE(std::assoc_laguerre, x, return)
template <class T>
T assoc_laguerre_tangent(unsigned n, unsigned m, T x, T d_x, T& d_r) {
  const T slope = n == 0 ? T(0) : -std::assoc_laguerre(n - 1, m + 1, x);
  d_r = slope * d_x;
  return std::assoc_laguerre(n, m, x);
}

ADJOIN_FORWARD_RULE(std::legendre, x, return)
template <class T>
T legendre_tangent(unsigned l, T x, T d_x, T& d_r) {
  d_r = adjoin::legendre_derivative(1u, l, x) * d_x;
  return std::legendre(l, x);
}

ADJOIN_FORWARD_RULE(adjoin::legendre_derivative, x, return)
template <class T>
T legendre_derivative_tangent(unsigned n, unsigned l, T x, T d_x, T& d_r) {
  d_r = adjoin::legendre_derivative(n + 1, l, x) * d_x;
  return adjoin::legendre_derivative(n, l, x);
}

/// The product rule on (1 - x^2)^(m / 2) times the m-th derivative of legendre(l, x).
ADJOIN_FORWARD_RULE(std::assoc_legendre, x, return)
template <class T>
T assoc_legendre_tangent(unsigned l, unsigned m, T x, T d_x, T& d_r) {
  const T sine2 = (1 - x) * (1 + x);
  T slope = std::pow(sine2, T(m) / 2) * adjoin::legendre_derivative(m + 1, l, x);
  if (m > 0 && m <= l)
    slope -= T(m) * x * std::pow(sine2, T(m) / 2 - 1) * adjoin::legendre_derivative(m, l, x);
  d_r = slope * d_x;
  return std::assoc_legendre(l, m, x);
}

/// The ladder operators, which unlike the form with a cotangent hold at the poles.
ADJOIN_FORWARD_RULE(std::sph_legendre, theta, return)
template <class T>
T sph_legendre_tangent(unsigned l, unsigned m, T theta, T d_theta, T& d_r) {
  T raised = 0;
  if (m < l) raised = std::sqrt(T(l - m) * T(l + m + 1)) * std::sph_legendre(l, m + 1, theta);
  T lowered = -raised;
  if (m > 0 && m <= l)
    lowered = std::sqrt(T(l + m) * T(l - m + 1)) * std::sph_legendre(l, m - 1, theta);
  // The function sees theta only through its cosine, so it is mirrored outside [0, pi].
  const T half = std::sin(theta) < 0 ? T(-0.5) : T(0.5);
  d_r = (half * (raised - lowered)) * d_theta;
  return std::sph_legendre(l, m, theta);
}

// Bessel functions. The recurrence that reuses r divides by x, so those that are smooth at 0 use
// their two neighbours instead, unless the lower one would have a negative order.

ADJOIN_FORWARD_RULE(std::cyl_bessel_j, x, return)
template <class T>
T cyl_bessel_j_tangent(T nu, T x, T d_x, T& d_r) {
  const T r = std::cyl_bessel_j(nu, x);
  const T above = std::cyl_bessel_j(nu + 1, x);
  T slope = -above;
  if (nu >= 1) {
    slope = (std::cyl_bessel_j(nu - 1, x) - above) / 2;
  } else if (nu > 0) {
    slope = nu * r / x - above;
  }
  d_r = slope * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(std::cyl_bessel_i, x, return)
template <class T>
T cyl_bessel_i_tangent(T nu, T x, T d_x, T& d_r) {
  const T r = std::cyl_bessel_i(nu, x);
  const T above = std::cyl_bessel_i(nu + 1, x);
  T slope = above;
  if (nu >= 1) {
    slope = (std::cyl_bessel_i(nu - 1, x) + above) / 2;
  } else if (nu > 0) {
    slope = nu * r / x + above;
  }
  d_r = slope * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(std::cyl_bessel_k, x, return)
template <class T>
T cyl_bessel_k_tangent(T nu, T x, T d_x, T& d_r) {
  const T r = std::cyl_bessel_k(nu, x);
  d_r = (nu * r / x - std::cyl_bessel_k(nu + 1, x)) * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(std::cyl_neumann, x, return)
template <class T>
T cyl_neumann_tangent(T nu, T x, T d_x, T& d_r) {
  const T r = std::cyl_neumann(nu, x);
  d_r = (nu * r / x - std::cyl_neumann(nu + 1, x)) * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(std::sph_bessel, x, return)
template <class T>
T sph_bessel_tangent(unsigned n, T x, T d_x, T& d_r) {
  const T below = n == 0 ? T(0) : T(n) * std::sph_bessel(n - 1, x);
  const T above = T(n + 1) * std::sph_bessel(n + 1, x);
  d_r = ((below - above) / T(2 * n + 1)) * d_x;
  return std::sph_bessel(n, x);
}

ADJOIN_FORWARD_RULE(std::sph_neumann, x, return)
template <class T>
T sph_neumann_tangent(unsigned n, T x, T d_x, T& d_r) {
  const T r = std::sph_neumann(n, x);
  d_r = (T(n) * r / x - std::sph_neumann(n + 1, x)) * d_x;
  return r;
}

// Elliptic integrals, differentiated under the integral sign.

ADJOIN_FORWARD_RULE(std::comp_ellint_1, k, return)
template <class T>
T comp_ellint_1_tangent(T k, T d_k, T& d_r) {
  const T right_angle = std::asin(T(1));
  d_r = (k * adjoin::elliptic_moment(1, 0, 3, k, T(0), right_angle)) * d_k;
  return std::comp_ellint_1(k);
}

ADJOIN_FORWARD_RULE(std::comp_ellint_2, k, return)
template <class T>
T comp_ellint_2_tangent(T k, T d_k, T& d_r) {
  const T right_angle = std::asin(T(1));
  d_r = -(k * adjoin::elliptic_moment(1, 0, 1, k, T(0), right_angle)) * d_k;
  return std::comp_ellint_2(k);
}

ADJOIN_FORWARD_RULE(std::comp_ellint_3, k, nu, return)
template <class T>
T comp_ellint_3_tangent(T k, T d_k, T nu, T d_nu, T& d_r) {
  const T right_angle = std::asin(T(1));
  d_r = (k * adjoin::elliptic_moment(1, 1, 3, k, nu, right_angle)) * d_k +
        adjoin::elliptic_moment(1, 2, 1, k, nu, right_angle) * d_nu;
  return std::comp_ellint_3(k, nu);
}

ADJOIN_FORWARD_RULE(std::ellint_1, k, phi, return)
template <class T>
T ellint_1_tangent(T k, T d_k, T phi, T d_phi, T& d_r) {
  const T sine = std::sin(phi);
  const T delta = std::sqrt((1 - k * sine) * (1 + k * sine));
  d_r = (k * adjoin::elliptic_moment(1, 0, 3, k, T(0), phi)) * d_k + d_phi / delta;
  return std::ellint_1(k, phi);
}

ADJOIN_FORWARD_RULE(std::ellint_2, k, phi, return)
template <class T>
T ellint_2_tangent(T k, T d_k, T phi, T d_phi, T& d_r) {
  const T sine = std::sin(phi);
  const T delta = std::sqrt((1 - k * sine) * (1 + k * sine));
  d_r = delta * d_phi - (k * adjoin::elliptic_moment(1, 0, 1, k, T(0), phi)) * d_k;
  return std::ellint_2(k, phi);
}

ADJOIN_FORWARD_RULE(std::ellint_3, k, nu, phi, return)
template <class T>
T ellint_3_tangent(T k, T d_k, T nu, T d_nu, T phi, T d_phi, T& d_r) {
  const T sine = std::sin(phi);
  const T delta = std::sqrt((1 - k * sine) * (1 + k * sine));
  d_r = (k * adjoin::elliptic_moment(1, 1, 3, k, nu, phi)) * d_k +
        adjoin::elliptic_moment(1, 2, 1, k, nu, phi) * d_nu +
        d_phi / ((1 - nu * sine * sine) * delta);
  return std::ellint_3(k, nu, phi);
}

ADJOIN_FORWARD_RULE(adjoin::elliptic_moment, k, nu, phi, return)
template <class T>
T elliptic_moment_tangent(int a, int b, int c, T k, T d_k, T nu, T d_nu, T phi, T d_phi, T& d_r) {
  const T sine = std::sin(phi);
  const T delta = std::sqrt((1 - k * sine) * (1 + k * sine));
  const T integrand =
      std::pow(sine, T(2 * a)) / (std::pow(1 - nu * sine * sine, T(b)) * std::pow(delta, T(c)));
  d_r = (T(c) * k * adjoin::elliptic_moment(a + 1, b, c + 2, k, nu, phi)) * d_k +
        (T(b) * adjoin::elliptic_moment(a + 1, b + 1, c, k, nu, phi)) * d_nu + integrand * d_phi;
  return adjoin::elliptic_moment(a, b, c, k, nu, phi);
}

// Beta, the exponential integral and zeta

ADJOIN_FORWARD_RULE(std::beta, x, y, return)
template <class T>
T beta_tangent(T x, T d_x, T y, T d_y, T& d_r) {
  const T r = std::beta(x, y);
  const T of_sum = adjoin::digamma(x + y);
  d_r = (r * (adjoin::digamma(x) - of_sum)) * d_x + (r * (adjoin::digamma(y) - of_sum)) * d_y;
  return r;
}

ADJOIN_FORWARD_RULE(std::expint, x, return)
template <class T>
T expint_tangent(T x, T d_x, T& d_r) {
  d_r = (std::exp(x) / x) * d_x;
  return std::expint(x);
}

ADJOIN_FORWARD_RULE(std::riemann_zeta, s, return)
template <class T>
T riemann_zeta_tangent(T s, T d_s, T& d_r) {
  d_r = adjoin::zeta_derivative(1, s) * d_s;
  return std::riemann_zeta(s);
}

ADJOIN_FORWARD_RULE(adjoin::zeta_derivative, s, return)
template <class T>
T zeta_derivative_tangent(int n, T s, T d_s, T& d_r) {
  d_r = adjoin::zeta_derivative(n + 1, s) * d_s;
  return adjoin::zeta_derivative(n, s);
}

}  // namespace adjoin::detail::rules
#endif

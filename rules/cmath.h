// Forward rules for <cmath>. Reverse mode is their transpose.
//
// A rule covers every spelling of its function (std::sin, ::sin, sinf, __builtin_sin) and is
// inlined into generated code, where the term of an inactive argument vanishes. Rules are parsed
// with the user's -std, so they keep to C++17. The transpiler itself models modf and sincos, which
// return a second floating result through a pointer.
#pragma once

#include <adjoin/adjoin.h>

#include <cmath>

namespace adjoin::detail::rules {

// Exponentials and logarithms

ADJOIN_FORWARD_RULE(std::exp, x, return)
template <class T>
T exp_tangent(T x, T d_x, T& d_r) {
  const T r = std::exp(x);
  d_r = r * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(std::exp2, x, return)
template <class T>
T exp2_tangent(T x, T d_x, T& d_r) {
  const T r = std::exp2(x);
  d_r = (r * std::log(T(2))) * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(std::expm1, x, return)
template <class T>
T expm1_tangent(T x, T d_x, T& d_r) {
  const T r = std::expm1(x);
  d_r = (r + 1) * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(std::log, x, return)
template <class T>
T log_tangent(T x, T d_x, T& d_r) {
  d_r = d_x / x;
  return std::log(x);
}

ADJOIN_FORWARD_RULE(std::log2, x, return)
template <class T>
T log2_tangent(T x, T d_x, T& d_r) {
  d_r = d_x / (x * std::log(T(2)));
  return std::log2(x);
}

ADJOIN_FORWARD_RULE(std::log10, x, return)
template <class T>
T log10_tangent(T x, T d_x, T& d_r) {
  d_r = d_x / (x * std::log(T(10)));
  return std::log10(x);
}

ADJOIN_FORWARD_RULE(std::log1p, x, return)
template <class T>
T log1p_tangent(T x, T d_x, T& d_r) {
  d_r = d_x / (1 + x);
  return std::log1p(x);
}

// Powers and roots

/// At a base of zero both formulas can give 0 * inf where the slope is 0. Testing y == 0 alone
/// would be right once, but would lose the mixed second derivative 1 / x.
ADJOIN_FORWARD_RULE(std::pow, x, y, return)
template <class T>
T pow_tangent(T x, T d_x, T y, T d_y, T& d_r) {
  const T r = std::pow(x, y);
  const T base_slope = y == 0 && x == 0 ? T(0) : y * std::pow(x, y - 1);
  const T exponent_slope = x == 0 ? T(0) : r * std::log(x);
  d_r = base_slope * d_x + exponent_slope * d_y;
  return r;
}

ADJOIN_FORWARD_RULE(std::sqrt, x, return)
template <class T>
T sqrt_tangent(T x, T d_x, T& d_r) {
  const T r = std::sqrt(x);
  d_r = d_x / (2 * r);
  return r;
}

ADJOIN_FORWARD_RULE(std::cbrt, x, return)
template <class T>
T cbrt_tangent(T x, T d_x, T& d_r) {
  const T r = std::cbrt(x);
  d_r = d_x / (3 * r * r);
  return r;
}

/// Undefined at the origin.
ADJOIN_FORWARD_RULE(std::hypot, x, y, return)
template <class T>
T hypot_tangent(T x, T d_x, T y, T d_y, T& d_r) {
  const T r = std::hypot(x, y);
  d_r = (x / r) * d_x + (y / r) * d_y;  // Divide first: x * d_x alone can overflow.
  return r;
}

ADJOIN_FORWARD_RULE(std::hypot, x, y, z, return)
template <class T>
T hypot3_tangent(T x, T d_x, T y, T d_y, T z, T d_z, T& d_r) {
  const T r = std::hypot(x, y, z);
  d_r = (x / r) * d_x + (y / r) * d_y + (z / r) * d_z;
  return r;
}

// Trigonometric functions

ADJOIN_FORWARD_RULE(std::sin, x, return)
template <class T>
T sin_tangent(T x, T d_x, T& d_r) {
  d_r = std::cos(x) * d_x;
  return std::sin(x);
}

ADJOIN_FORWARD_RULE(std::cos, x, return)
template <class T>
T cos_tangent(T x, T d_x, T& d_r) {
  d_r = -std::sin(x) * d_x;
  return std::cos(x);
}

ADJOIN_FORWARD_RULE(std::tan, x, return)
template <class T>
T tan_tangent(T x, T d_x, T& d_r) {
  const T r = std::tan(x);
  d_r = (1 + r * r) * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(std::asin, x, return)
template <class T>
T asin_tangent(T x, T d_x, T& d_r) {
  d_r = d_x / std::sqrt((1 - x) * (1 + x));  // 1 - x * x would cancel near 1.
  return std::asin(x);
}

ADJOIN_FORWARD_RULE(std::acos, x, return)
template <class T>
T acos_tangent(T x, T d_x, T& d_r) {
  d_r = -d_x / std::sqrt((1 - x) * (1 + x));
  return std::acos(x);
}

ADJOIN_FORWARD_RULE(std::atan, x, return)
template <class T>
T atan_tangent(T x, T d_x, T& d_r) {
  d_r = d_x / (1 + x * x);
  return std::atan(x);
}

/// Undefined at the origin.
ADJOIN_FORWARD_RULE(std::atan2, y, x, return)
template <class T>
T atan2_tangent(T y, T d_y, T x, T d_x, T& d_r) {
  const T radius = std::hypot(x, y);  // x * x + y * y can overflow or vanish.
  d_r = (x / radius / radius) * d_y - (y / radius / radius) * d_x;
  return std::atan2(y, x);
}

// Hyperbolic functions

ADJOIN_FORWARD_RULE(std::sinh, x, return)
template <class T>
T sinh_tangent(T x, T d_x, T& d_r) {
  d_r = std::cosh(x) * d_x;
  return std::sinh(x);
}

ADJOIN_FORWARD_RULE(std::cosh, x, return)
template <class T>
T cosh_tangent(T x, T d_x, T& d_r) {
  d_r = std::sinh(x) * d_x;
  return std::cosh(x);
}

/// Reusing r is free, and exact to rounding in absolute terms: the slope is 0 once r rounds to 1.
ADJOIN_FORWARD_RULE(std::tanh, x, return)
template <class T>
T tanh_tangent(T x, T d_x, T& d_r) {
  const T r = std::tanh(x);
  d_r = (1 - r * r) * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(std::asinh, x, return)
template <class T>
T asinh_tangent(T x, T d_x, T& d_r) {
  d_r = d_x / std::hypot(x, T(1));
  return std::asinh(x);
}

ADJOIN_FORWARD_RULE(std::acosh, x, return)
template <class T>
T acosh_tangent(T x, T d_x, T& d_r) {
  d_r = d_x / (std::sqrt(x - 1) * std::sqrt(x + 1));
  return std::acosh(x);
}

ADJOIN_FORWARD_RULE(std::atanh, x, return)
template <class T>
T atanh_tangent(T x, T d_x, T& d_r) {
  d_r = d_x / ((1 - x) * (1 + x));
  return std::atanh(x);
}

// Error and gamma functions

ADJOIN_FORWARD_RULE(std::erf, x, return)
template <class T>
T erf_tangent(T x, T d_x, T& d_r) {
  const T two_over_root_pi = T(1.12837916709551257389615890312154517L);
  d_r = (two_over_root_pi * std::exp(-x * x)) * d_x;
  return std::erf(x);
}

ADJOIN_FORWARD_RULE(std::erfc, x, return)
template <class T>
T erfc_tangent(T x, T d_x, T& d_r) {
  const T two_over_root_pi = T(1.12837916709551257389615890312154517L);
  d_r = -(two_over_root_pi * std::exp(-x * x)) * d_x;
  return std::erfc(x);
}

ADJOIN_FORWARD_RULE(std::lgamma, x, return)
template <class T>
T lgamma_tangent(T x, T d_x, T& d_r) {
  d_r = adjoin::digamma(x) * d_x;
  return std::lgamma(x);
}

ADJOIN_FORWARD_RULE(std::tgamma, x, return)
template <class T>
T tgamma_tangent(T x, T d_x, T& d_r) {
  const T r = std::tgamma(x);
  d_r = (r * adjoin::digamma(x)) * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(adjoin::digamma, x, return)
template <class T>
T digamma_tangent(T x, T d_x, T& d_r) {
  d_r = adjoin::polygamma(1, x) * d_x;
  return adjoin::digamma(x);
}

ADJOIN_FORWARD_RULE(adjoin::polygamma, x, return)
template <class T>
T polygamma_tangent(int n, T x, T d_x, T& d_r) {
  d_r = adjoin::polygamma(n + 1, x) * d_x;
  return adjoin::polygamma(n, x);
}

// Arithmetic

ADJOIN_FORWARD_RULE(std::fma, x, y, z, return)
template <class T>
T fma_tangent(T x, T d_x, T y, T d_y, T z, T d_z, T& d_r) {
  d_r = y * d_x + x * d_y + d_z;
  return std::fma(x, y, z);
}

#ifdef __cpp_lib_interpolate
ADJOIN_FORWARD_RULE(std::lerp, a, b, t, return)
template <class T>
T lerp_tangent(T a, T d_a, T b, T d_b, T t, T d_t, T& d_r) {
  d_r = (1 - t) * d_a + t * d_b + (b - a) * d_t;
  return std::lerp(a, b, t);
}
#endif

// Functions with kinks

/// The slope is 0 at 0. It is spelled without a branch, so that loops still vectorise.
ADJOIN_FORWARD_RULE(std::fabs, x, return)
template <class T>
T fabs_tangent(T x, T d_x, T& d_r) {
  d_r = std::copysign(T(x != 0), x) * d_x;
  return std::fabs(x);
}

/// This is fabs(x) times the sign of y, so its slope is also 0 at 0.
ADJOIN_FORWARD_RULE(std::copysign, x, y, return)
template <class T>
T copysign_tangent(T x, T d_x, T y, T /*d_y*/, T& d_r) {
  d_r = (std::copysign(T(x != 0), x) * std::copysign(T(1), y)) * d_x;
  return std::copysign(x, y);
}

/// Comparing with r follows the operand returned: the first on a tie, the number beside a NaN.
ADJOIN_FORWARD_RULE(std::fmax, x, y, return)
template <class T>
T fmax_tangent(T x, T d_x, T y, T d_y, T& d_r) {
  const T r = std::fmax(x, y);
  d_r = r == x ? d_x : d_y;
  return r;
}

ADJOIN_FORWARD_RULE(std::fmin, x, y, return)
template <class T>
T fmin_tangent(T x, T d_x, T y, T d_y, T& d_r) {
  const T r = std::fmin(x, y);
  d_r = r == x ? d_x : d_y;
  return r;
}

ADJOIN_FORWARD_RULE(std::fdim, x, y, return)
template <class T>
T fdim_tangent(T x, T d_x, T y, T d_y, T& d_r) {
  d_r = x > y ? d_x - d_y : T(0);
  return std::fdim(x, y);
}

// Remainders

/// r = x - n y. Take n from r, not from x / y: 1 / 0.1 rounds to 10, but fmod(1, 0.1) has n = 9.
ADJOIN_FORWARD_RULE(std::fmod, x, y, return)
template <class T>
T fmod_tangent(T x, T d_x, T y, T d_y, T& d_r) {
  const T r = std::fmod(x, y);
  d_r = d_x - std::round((x - r) / y) * d_y;
  return r;
}

ADJOIN_FORWARD_RULE(std::remainder, x, y, return)
template <class T>
T remainder_tangent(T x, T d_x, T y, T d_y, T& d_r) {
  const T r = std::remainder(x, y);
  d_r = d_x - std::round((x - r) / y) * d_y;
  return r;
}

ADJOIN_FORWARD_RULE(std::remquo, x, y, return)
template <class T>
T remquo_tangent(T x, T d_x, T y, T d_y, int* quotient, T& d_r) {
  const T r = std::remquo(x, y, quotient);
  d_r = d_x - std::round((x - r) / y) * d_y;
  return r;
}

// Steps

ADJOIN_FORWARD_RULE(std::floor, x, return)
template <class T>
T floor_tangent(T x, T /*d_x*/, T& d_r) {
  d_r = 0;
  return std::floor(x);
}

ADJOIN_FORWARD_RULE(std::ceil, x, return)
template <class T>
T ceil_tangent(T x, T /*d_x*/, T& d_r) {
  d_r = 0;
  return std::ceil(x);
}

ADJOIN_FORWARD_RULE(std::trunc, x, return)
template <class T>
T trunc_tangent(T x, T /*d_x*/, T& d_r) {
  d_r = 0;
  return std::trunc(x);
}

ADJOIN_FORWARD_RULE(std::round, x, return)
template <class T>
T round_tangent(T x, T /*d_x*/, T& d_r) {
  d_r = 0;
  return std::round(x);
}

ADJOIN_FORWARD_RULE(std::rint, x, return)
template <class T>
T rint_tangent(T x, T /*d_x*/, T& d_r) {
  d_r = 0;
  return std::rint(x);
}

ADJOIN_FORWARD_RULE(std::nearbyint, x, return)
template <class T>
T nearbyint_tangent(T x, T /*d_x*/, T& d_r) {
  d_r = 0;
  return std::nearbyint(x);
}

ADJOIN_FORWARD_RULE(std::logb, x, return)
template <class T>
T logb_tangent(T x, T /*d_x*/, T& d_r) {
  d_r = 0;
  return std::logb(x);
}

// The floating-point representation

ADJOIN_FORWARD_RULE(std::frexp, x, return)
template <class T>
T frexp_tangent(T x, T d_x, int* exponent, T& d_r) {
  const T r = std::frexp(x, exponent);
  d_r = std::ldexp(T(1), -*exponent) * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(std::ldexp, x, return)
template <class T>
T ldexp_tangent(T x, T d_x, int exponent, T& d_r) {
  d_r = std::ldexp(T(1), exponent) * d_x;
  return std::ldexp(x, exponent);
}

ADJOIN_FORWARD_RULE(std::scalbn, x, return)
template <class T>
T scalbn_tangent(T x, T d_x, int exponent, T& d_r) {
  d_r = std::scalbn(T(1), exponent) * d_x;
  return std::scalbn(x, exponent);
}

ADJOIN_FORWARD_RULE(std::scalbln, x, return)
template <class T>
T scalbln_tangent(T x, T d_x, long exponent, T& d_r) {
  d_r = std::scalbln(T(1), exponent) * d_x;
  return std::scalbln(x, exponent);
}

ADJOIN_FORWARD_RULE(std::nextafter, x, y, return)
template <class T>
T nextafter_tangent(T x, T d_x, T y, T /*d_y*/, T& d_r) {
  d_r = d_x;
  return std::nextafter(x, y);
}

ADJOIN_FORWARD_RULE(std::nexttoward, x, y, return)
template <class T>
T nexttoward_tangent(T x, T d_x, long double y, long double /*d_y*/, T& d_r) {
  d_r = d_x;
  return std::nexttoward(x, y);
}

// POSIX and GNU additions. ::j0 takes only double, so these call overloads that keep T.

#if defined(__GLIBC__) && defined(_GNU_SOURCE)
ADJOIN_FORWARD_RULE(::exp10, x, return)
template <class T>
T exp10_tangent(T x, T d_x, T& d_r) {
  const T r = adjoin::power_of_ten(x);
  d_r = (r * std::log(T(10))) * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(::j0, x, return)
template <class T>
T j0_tangent(T x, T d_x, T& d_r) {
  d_r = -adjoin::bessel_j(1, x) * d_x;
  return adjoin::bessel_j(0, x);
}

/// The recurrence that reuses r divides by x, and J is smooth at 0.
ADJOIN_FORWARD_RULE(::j1, x, return)
template <class T>
T j1_tangent(T x, T d_x, T& d_r) {
  d_r = ((adjoin::bessel_j(0, x) - adjoin::bessel_j(2, x)) / 2) * d_x;
  return adjoin::bessel_j(1, x);
}

ADJOIN_FORWARD_RULE(::jn, x, return)
template <class T>
T jn_tangent(int n, T x, T d_x, T& d_r) {
  d_r = ((adjoin::bessel_j(n - 1, x) - adjoin::bessel_j(n + 1, x)) / 2) * d_x;
  return adjoin::bessel_j(n, x);
}

ADJOIN_FORWARD_RULE(::y0, x, return)
template <class T>
T y0_tangent(T x, T d_x, T& d_r) {
  d_r = -adjoin::bessel_y(1, x) * d_x;
  return adjoin::bessel_y(0, x);
}

ADJOIN_FORWARD_RULE(::y1, x, return)
template <class T>
T y1_tangent(T x, T d_x, T& d_r) {
  const T r = adjoin::bessel_y(1, x);
  d_r = (adjoin::bessel_y(0, x) - r / x) * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(::yn, x, return)
template <class T>
T yn_tangent(int n, T x, T d_x, T& d_r) {
  const T r = adjoin::bessel_y(n, x);
  d_r = (adjoin::bessel_y(n - 1, x) - T(n) * r / x) * d_x;
  return r;
}
#endif

}  // namespace adjoin::detail::rules

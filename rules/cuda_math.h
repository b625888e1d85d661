// Forward rules for what CUDA's math API adds to <cmath>, in the form that cmath.h describes. Only
// CUDA input reads them. Each computes its value with the function that was called.
#pragma once

#include <adjoin/adjoin.h>

#include <cmath>
#include <type_traits>

// Host code calls some of these functions too, and Adjoin looks rules up from outside any kernel.
#define ADJOIN_DETAIL_RULE __host__ __device__ inline

namespace adjoin::detail::rules {

constexpr double pi = 3.14159265358979323846;
constexpr double two_over_root_pi = 1.12837916709551257390;
constexpr double root_two_pi = 2.50662827463100050242;

// Roots and powers

ADJOIN_FORWARD_RULE(::rsqrt, x, return)
template <class T>
ADJOIN_DETAIL_RULE T rsqrt_tangent(T x, T d_x, T& d_r) {
  const T r = ::rsqrt(x);
  d_r = (T(-0.5) * r * r * r) * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(::rcbrt, x, return)
template <class T>
ADJOIN_DETAIL_RULE T rcbrt_tangent(T x, T d_x, T& d_r) {
  const T r = ::rcbrt(x);
  d_r = (T(-1.0 / 3) * (r * r) * (r * r)) * d_x;
  return r;
}

/// Device code has an overload for a whole exponent.
ADJOIN_FORWARD_RULE(::pow, x, return)
template <class T>
ADJOIN_DETAIL_RULE T whole_pow_tangent(T x, T d_x, int n, T& d_r) {
  const T slope = n == 0 ? T(0) : T(n) * T(::pow(x, n - 1));
  d_r = slope * d_x;
  return T(::pow(x, n));
}

// Trigonometric functions of half turns

ADJOIN_FORWARD_RULE(::sinpi, x, return)
template <class T>
ADJOIN_DETAIL_RULE T sinpi_tangent(T x, T d_x, T& d_r) {
  d_r = (T(pi) * ::cospi(x)) * d_x;
  return ::sinpi(x);
}

ADJOIN_FORWARD_RULE(::cospi, x, return)
template <class T>
ADJOIN_DETAIL_RULE T cospi_tangent(T x, T d_x, T& d_r) {
  d_r = (T(-pi) * ::sinpi(x)) * d_x;
  return ::cospi(x);
}

// The error function and the normal distribution

ADJOIN_FORWARD_RULE(::erfinv, x, return)
template <class T>
ADJOIN_DETAIL_RULE T erfinv_tangent(T x, T d_x, T& d_r) {
  const T r = ::erfinv(x);
  d_r = (T(1 / two_over_root_pi) * std::exp(r * r)) * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(::erfcinv, x, return)
template <class T>
ADJOIN_DETAIL_RULE T erfcinv_tangent(T x, T d_x, T& d_r) {
  const T r = ::erfcinv(x);
  d_r = (T(-1 / two_over_root_pi) * std::exp(r * r)) * d_x;
  return r;
}

/// The two terms of the slope cancel as x grows, and there the asymptotic series takes over.
ADJOIN_FORWARD_RULE(::erfcx, x, return)
template <class T>
ADJOIN_DETAIL_RULE T erfcx_tangent(T x, T d_x, T& d_r) {
  const T r = ::erfcx(x);
  T slope = 2 * x * r - T(two_over_root_pi);
  if (x > T(std::is_same_v<T, float> ? 6 : 20)) {
    const T u = T(0.5) / x / x;
    slope = T(-two_over_root_pi) * u *
            (1 - 3 * u * (1 - 5 * u * (1 - 7 * u * (1 - 9 * u * (1 - 11 * u)))));
  }
  d_r = slope * d_x;
  return r;
}

ADJOIN_FORWARD_RULE(::normcdf, x, return)
template <class T>
ADJOIN_DETAIL_RULE T normcdf_tangent(T x, T d_x, T& d_r) {
  d_r = (T(1 / root_two_pi) * std::exp(T(-0.5) * x * x)) * d_x;
  return ::normcdf(x);
}

ADJOIN_FORWARD_RULE(::normcdfinv, x, return)
template <class T>
ADJOIN_DETAIL_RULE T normcdfinv_tangent(T x, T d_x, T& d_r) {
  const T r = ::normcdfinv(x);
  d_r = (T(root_two_pi) * std::exp(T(0.5) * r * r)) * d_x;
  return r;
}

// Modified Bessel functions

ADJOIN_FORWARD_RULE(::cyl_bessel_i0, x, return)
template <class T>
ADJOIN_DETAIL_RULE T cyl_bessel_i0_tangent(T x, T d_x, T& d_r) {
  d_r = ::cyl_bessel_i1(x) * d_x;
  return ::cyl_bessel_i0(x);
}

/// The recurrence divides by x, and CUDA has no I2, so near 0 the slope is its Taylor series.
ADJOIN_FORWARD_RULE(::cyl_bessel_i1, x, return)
template <class T>
ADJOIN_DETAIL_RULE T cyl_bessel_i1_tangent(T x, T d_x, T& d_r) {
  const T r = ::cyl_bessel_i1(x);
  T slope = 0;
  if (std::fabs(x) < T(0.5)) {
    const T q = x * x / 4;
    const T tail = T(9.0 / 5760) + q * (T(11.0 / 172800) + q * T(13.0 / 7257600));
    slope = T(0.5) + q * (T(0.75) + q * (T(5.0 / 24) + q * (T(7.0 / 288) + q * tail)));
  } else {
    slope = ::cyl_bessel_i0(x) - r / x;
  }
  d_r = slope * d_x;
  return r;
}

// The other functions have a name for each type and no overloads, so their rules are a table. A row
// gives the tangent of r = name(x, y, z, w).

#define ADJOIN_DETAIL_RULE_FOR(...) ADJOIN_FORWARD_RULE(__VA_ARGS__, return)
#define ADJOIN_DETAIL_ROW(T, name, parameters, arguments, tangent, ...) \
  ADJOIN_DETAIL_RULE_FOR(::name, __VA_ARGS__)                           \
  ADJOIN_DETAIL_RULE T tangent_of_##name parameters {                   \
    const T r = ::name arguments;                                       \
    d_r = tangent;                                                      \
    return r;                                                           \
  }
#define ADJOIN_DETAIL_ROW1(T, name, tangent) \
  ADJOIN_DETAIL_ROW(T, name, (T x, T d_x, T & d_r), (x), tangent, x)
#define ADJOIN_DETAIL_ROW2(T, name, tangent) \
  ADJOIN_DETAIL_ROW(T, name, (T x, T d_x, T y, T d_y, T & d_r), (x, y), tangent, x, y)
#define ADJOIN_DETAIL_ROW3(T, name, tangent)                                                       \
  ADJOIN_DETAIL_ROW(T, name, (T x, T d_x, T y, T d_y, T z, T d_z, T & d_r), (x, y, z), tangent, x, \
                    y, z)
#define ADJOIN_DETAIL_ROW4(T, name, tangent)                                            \
  ADJOIN_DETAIL_ROW(T, name, (T x, T d_x, T y, T d_y, T z, T d_z, T w, T d_w, T & d_r), \
                    (x, y, z, w), tangent, x, y, z, w)
/// `slope` is that of r in its element x.
#define ADJOIN_DETAIL_ARRAY_ROW(T, name, slope)                                       \
  ADJOIN_DETAIL_RULE_FOR(::name, p[dim])                                              \
  ADJOIN_DETAIL_RULE T tangent_of_##name(int dim, const T* p, const T* d_p, T& d_r) { \
    const T r = ::name(dim, p);                                                       \
    d_r = 0;                                                                          \
    for (int i = 0; i < dim; ++i) {                                                   \
      const T x = p[i];                                                               \
      d_r += (slope) * d_p[i];                                                        \
    }                                                                                 \
    return r;                                                                         \
  }

// Norms and their reciprocals, which are undefined at the origin. As in hypot, each element is
// normalised first, so that nothing overflows early.
#define ADJOIN_DETAIL_NORMS(T, f)                                                                 \
  ADJOIN_DETAIL_ROW3(T, norm3d##f, (x / r) * d_x + (y / r) * d_y + (z / r) * d_z)                 \
  ADJOIN_DETAIL_ROW4(T, norm4d##f, (x / r) * d_x + (y / r) * d_y + (z / r) * d_z + (w / r) * d_w) \
  ADJOIN_DETAIL_ARRAY_ROW(T, norm##f, x / r)                                                      \
  ADJOIN_DETAIL_ROW2(T, rhypot##f, -(r * r) * ((x * r) * d_x + (y * r) * d_y))                    \
  ADJOIN_DETAIL_ROW3(T, rnorm3d##f, -(r * r) * ((x * r) * d_x + (y * r) * d_y + (z * r) * d_z))   \
  ADJOIN_DETAIL_ROW4(T, rnorm4d##f,                                                               \
                     -(r * r) * ((x * r) * d_x + (y * r) * d_y + (z * r) * d_z + (w * r) * d_w))  \
  ADJOIN_DETAIL_ARRAY_ROW(T, rnorm##f, -(r * r) * (x * r))                                        \
  ADJOIN_DETAIL_ROW2(T, fdivide##f, (d_x - r * d_y) / y)
ADJOIN_DETAIL_NORMS(float, f)
ADJOIN_DETAIL_NORMS(double, )

// Fast intrinsics. Their slopes are those of the exact functions, computed as cheaply as the value.
ADJOIN_DETAIL_ROW1(float, __expf, (r * d_x))
ADJOIN_DETAIL_ROW1(float, __exp10f, (r * 2.30258509f) * d_x)
ADJOIN_DETAIL_ROW1(float, __logf, __fdividef(1.0f, x) * d_x)
ADJOIN_DETAIL_ROW1(float, __log2f, __fdividef(1.44269504f, x) * d_x)
ADJOIN_DETAIL_ROW1(float, __log10f, __fdividef(0.434294482f, x) * d_x)
ADJOIN_DETAIL_ROW1(float, __sinf, __cosf(x) * d_x)
ADJOIN_DETAIL_ROW1(float, __cosf, -__sinf(x) * d_x)
ADJOIN_DETAIL_ROW1(float, __tanf, (1 + r * r) * d_x)
ADJOIN_DETAIL_ROW2(float, __fdividef, __fdividef(1.0f, y) * (d_x - r * d_y))
ADJOIN_DETAIL_ROW1(float, __frsqrt_rn, (-0.5f * r * r * r) * d_x)
// Like fmin(fmax(x, 0), 1), this has a slope of 1 at both ends.
ADJOIN_DETAIL_ROW1(float, __saturatef, r == x ? d_x : 0.0f)
#ifdef __NVCC__
ADJOIN_DETAIL_ROW1(float, __tanhf, (1 - r * r) * d_x)
#endif

/// __powf(0, 0) is NaN, so a base of zero takes the formulas of pow.
ADJOIN_FORWARD_RULE(::__powf, x, y, return)
ADJOIN_DETAIL_RULE float fast_pow_tangent(float x, float d_x, float y, float d_y, float& d_r) {
  const float r = __powf(x, y);
  const float base_slope = x != 0 ? y * __powf(x, y - 1) : y == 0 ? 0.0f : y * std::pow(x, y - 1);
  const float exponent_slope = x == 0 ? 0.0f : r * __logf(x);
  d_r = base_slope * d_x + exponent_slope * d_y;
  return r;
}

// Arithmetic with a rounding mode, which applies to the value alone.
#define ADJOIN_DETAIL_ROUNDED(T, prefix, fma, mode)              \
  ADJOIN_DETAIL_ROW2(T, prefix##add_##mode, d_x + d_y)           \
  ADJOIN_DETAIL_ROW2(T, prefix##sub_##mode, d_x - d_y)           \
  ADJOIN_DETAIL_ROW2(T, prefix##mul_##mode, (y * d_x + x * d_y)) \
  ADJOIN_DETAIL_ROW2(T, prefix##div_##mode, (d_x - r * d_y) / y) \
  ADJOIN_DETAIL_ROW1(T, prefix##rcp_##mode, -(r * r) * d_x)      \
  ADJOIN_DETAIL_ROW1(T, prefix##sqrt_##mode, d_x / (2 * r))      \
  ADJOIN_DETAIL_ROW3(T, fma##_##mode, (y * d_x + x * d_y + d_z)) \
  ADJOIN_INACTIVE(::__##T##2int_##mode)                          \
  ADJOIN_INACTIVE(::__##T##2uint_##mode)                         \
  ADJOIN_INACTIVE(::__##T##2ll_##mode)                           \
  ADJOIN_INACTIVE(::__##T##2ull_##mode)
#define ADJOIN_DETAIL_MODE(mode)                                                           \
  ADJOIN_DETAIL_ROUNDED(float, __f, __fmaf, mode)                                          \
  ADJOIN_DETAIL_ROUNDED(double, __d, __fma, mode)                                          \
  ADJOIN_DETAIL_ROW3(float, __fmaf_ieee_##mode, (y * d_x + x * d_y + d_z))                 \
  ADJOIN_DETAIL_ROW(float, __double2float_##mode, (double x, double d_x, float& d_r), (x), \
                    float(d_x), x)
ADJOIN_DETAIL_MODE(rn)
ADJOIN_DETAIL_MODE(rz)
ADJOIN_DETAIL_MODE(ru)
ADJOIN_DETAIL_MODE(rd)

#undef ADJOIN_DETAIL_MODE
#undef ADJOIN_DETAIL_ROUNDED
#undef ADJOIN_DETAIL_NORMS
#undef ADJOIN_DETAIL_ARRAY_ROW
#undef ADJOIN_DETAIL_ROW4
#undef ADJOIN_DETAIL_ROW3
#undef ADJOIN_DETAIL_ROW2
#undef ADJOIN_DETAIL_ROW1
#undef ADJOIN_DETAIL_ROW
#undef ADJOIN_DETAIL_RULE_FOR

}  // namespace adjoin::detail::rules

// Models, as in function_models.h. They go by the name of the function less its suffix `f`.
namespace adjoin::detail::function_model {

template <class T>
ADJOIN_DETAIL_RULE void sincospi(T x, T* sine, T* cosine) {
  *sine = ::sinpi(x);
  *cosine = ::cospi(x);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
ADJOIN_DETAIL_RULE void __sincos(float x, float* sine, float* cosine) {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}

/// On floating-point numbers, the global min and max are fmin and fmax.
template <class X, class Y, class T = decltype(X() + Y())>
ADJOIN_DETAIL_RULE std::enable_if_t<std::is_floating_point_v<T>, T> min(X x, Y y) {
  return std::fmin(T(x), T(y));
}

template <class X, class Y, class T = decltype(X() + Y())>
ADJOIN_DETAIL_RULE std::enable_if_t<std::is_floating_point_v<T>, T> max(X x, Y y) {
  return std::fmax(T(x), T(y));
}

/// A call with arguments of different types, such as fmax(x, 0), computes in double.
template <class First, class... Rest>
using IfMixed =
    std::enable_if_t<!(std::is_same_v<First, Rest> && ...) &&
                         std::is_floating_point_v<decltype((First() + ... + Rest()))> &&
                         std::is_same_v<decltype(((1.0 + First()) + ... + Rest())), double>,
                     double>;

#define ADJOIN_DETAIL_MIXED(name)                   \
  template <class X, class Y>                       \
  ADJOIN_DETAIL_RULE IfMixed<X, Y> name(X x, Y y) { \
    return std::name(double(x), double(y));         \
  }
ADJOIN_DETAIL_MIXED(atan2)
ADJOIN_DETAIL_MIXED(copysign)
ADJOIN_DETAIL_MIXED(fdim)
ADJOIN_DETAIL_MIXED(fmax)
ADJOIN_DETAIL_MIXED(fmin)
ADJOIN_DETAIL_MIXED(fmod)
ADJOIN_DETAIL_MIXED(hypot)
ADJOIN_DETAIL_MIXED(nextafter)
ADJOIN_DETAIL_MIXED(pow)
ADJOIN_DETAIL_MIXED(remainder)
#undef ADJOIN_DETAIL_MIXED

template <class X, class Y, class Z>
ADJOIN_DETAIL_RULE IfMixed<X, Y, Z> fma(X x, Y y, Z z) {
  return std::fma(double(x), double(y), double(z));
}

}  // namespace adjoin::detail::function_model

#undef ADJOIN_DETAIL_RULE

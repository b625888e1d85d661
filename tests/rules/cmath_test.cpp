// The rules in rules/cmath.h, through generated code.
#include <cmath>

#include "rule_check.h"

template <class T>
T fraction(T x) {
  int exponent = 0;
  const T r = std::frexp(x, &exponent);
  return r * T(exponent);
}

template <class T>
T remainder_by_quotient(T x, T y) {
  int quotient = 0;
  const T r = std::remquo(x, y, &quotient);
  return r * T(quotient);
}

// Exponentials and logarithms
RULE_TEST(Cmath, Exp, double, std::exp(x), Point(0.7), Point(-2.1))
RULE_TEST(Cmath, Exp2, double, std::exp2(x), Point(0.7), Point(-2.1))
RULE_TEST(Cmath, Expm1, double, std::expm1(x), Point(0.7), Point(-2.1), Point(0).slopes(1))
RULE_TEST(Cmath, Log, double, std::log(x), Point(0.7), Point(31))
RULE_TEST(Cmath, Log2, double, std::log2(x), Point(0.7), Point(31))
RULE_TEST(Cmath, Log10, double, std::log10(x), Point(0.7), Point(31))
RULE_TEST(Cmath, Log1p, double, std::log1p(x), Point(-0.7), Point(31), Point(0).slopes(1))

// Powers and roots
RULE_TEST(Cmath, Pow, double, std::pow(x, y), Point(0.7, 1.8), Point(2.5, -1.2), Point(2, 0))
RULE_TEST(Cmath, PowAtBaseZero, double, std::pow(x, y), Point(0, 3).slopes(0, 0),
          Point(0, 1).slopes(1, 0), Point(0, 0).slopes(0, 0))
RULE_TEST(Cmath, PowOfNegativeBase, double, std::pow(x, 3) + std::pow(y, -1.0), Point(-1.3, -0.7))
RULE_TEST(Cmath, PowOfConstantBase, double, std::pow(2, x), Point(-1.3))
RULE_TEST(Cmath, Sqrt, double, std::sqrt(x), Point(0.7), Point(31))
RULE_TEST(Cmath, Cbrt, double, std::cbrt(x), Point(0.7), Point(-31))
RULE_TEST(Cmath, Hypot, double, std::hypot(x, y), Point(0.7, -1.8),
          Point(3e200, 4e200).slopes(0.6, 0.8))
RULE_TEST(Cmath, Hypot3, double, std::hypot(x, y, z), Point(0.7, -1.8, 0.4))

// Trigonometric and hyperbolic functions
RULE_TEST(Cmath, Sin, double, std::sin(x), Point(0.7), Point(-2.1))
RULE_TEST(Cmath, Cos, double, std::cos(x), Point(0.7), Point(-2.1))
RULE_TEST(Cmath, Tan, double, std::tan(x), Point(0.7), Point(-2.1))
RULE_TEST(Cmath, Asin, double, std::asin(x), Point(-0.7),
          Point(1 - 0x1p-30).slopes(1 / std::sqrt(0x1p-29 - 0x1p-60)))
RULE_TEST(Cmath, Acos, double, std::acos(x), Point(-0.7), Point(0.2))
RULE_TEST(Cmath, Atan, double, std::atan(x), Point(0.7), Point(-2.1))
RULE_TEST(Cmath, Atan2, double, std::atan2(x, y), Point(0.7, -1.8), Point(-0.3, 0),
          Point(3e-200, 4e-200).slopes(1.6e199, -1.2e199))
RULE_TEST(Cmath, Sinh, double, std::sinh(x), Point(0.7), Point(-2.1))
RULE_TEST(Cmath, Cosh, double, std::cosh(x), Point(0.7), Point(-2.1))
RULE_TEST(Cmath, Tanh, double, std::tanh(x), Point(0.7), Point(-2.1), Point(800).slopes(0))
RULE_TEST(Cmath, Asinh, double, std::asinh(x), Point(-2.1), Point(1e200).slopes(1e-200))
RULE_TEST(Cmath, Acosh, double, std::acosh(x), Point(1.3), Point(1e200).slopes(1e-200))
RULE_TEST(Cmath, Atanh, double, std::atanh(x), Point(-0.7), Point(0.2))

// Error and gamma functions
RULE_TEST(Cmath, Erf, double, std::erf(x), Point(0.7), Point(-2.1))
RULE_TEST(Cmath, Erfc, double, std::erfc(x), Point(0.7), Point(-2.1))
RULE_TEST(Cmath, Lgamma, double, std::lgamma(x), Point(0.3), Point(45.5), Point(-2.4),
          Point(1).slopes(-0.5772156649015329))
RULE_TEST(Cmath, Tgamma, double, std::tgamma(x), Point(0.3), Point(5.5), Point(-1.4))
RULE_TEST(Cmath, Digamma, double, adjoin::digamma(x), Point(0.3), Point(45.5), Point(-2.4),
          Point(1).slopes(M_PI* M_PI / 6))
RULE_TEST(Cmath, Polygamma, double, adjoin::polygamma(2, x), Point(0.8), Point(45.5), Point(-2.4))

// Arithmetic
RULE_TEST(Cmath, Fma, double, std::fma(x, y, z), Point(0.7, -1.8, 0.4))
#ifdef __cpp_lib_interpolate
RULE_TEST(Cmath, Lerp, double, std::lerp(x, y, z), Point(0.7, -1.8, 0.4), Point(1, 2, 1.5))
#endif

// Functions with kinks
RULE_TEST(Cmath, Fabs, double, std::fabs(x), Point(0.7), Point(-2.1), Point(0).slopes(0),
          Point(-0.0).slopes(0))
RULE_TEST(Cmath, Abs, double, std::abs(x), Point(-2.1), Point(0).slopes(0))
RULE_TEST(Cmath, Copysign, double, std::copysign(x, y), Point(0.7, -1.8), Point(-0.7, -1.8),
          Point(-0.7, 1.8), Point(0, 1).slopes(0, 0), Point(2, -0.0).slopes(-1, 0))
RULE_TEST(Cmath, Fmax, double, std::fmax(x, y), Point(1, 2), Point(2, 1), Point(1, 1).slopes(1, 0),
          Point(NAN, 1).slopes(0, 1), Point(1, NAN).slopes(1, 0))
RULE_TEST(Cmath, Fmin, double, std::fmin(x, y), Point(1, 2), Point(2, 1), Point(1, 1).slopes(1, 0),
          Point(NAN, 1).slopes(0, 1), Point(1, NAN).slopes(1, 0))
RULE_TEST(Cmath, Fdim, double, std::fdim(x, y), Point(1, 2), Point(2, 1), Point(1, 1).slopes(0, 0))

// Remainders and steps
RULE_TEST(Cmath, Fmod, double, std::fmod(x, y), Point(5.3, 1.9), Point(-5.3, 1.9),
          Point(1, 0.1).slopes(1, -9), Point(1, INFINITY).slopes(1, 0))
RULE_TEST(Cmath, Remainder, double, std::remainder(x, y), Point(5.3, 1.9), Point(5.3, -1.9),
          Point(5, 2).slopes(1, -2))
RULE_TEST(Cmath, Remquo, double, remainder_by_quotient(x, y), Point(5.3, 1.9), Point(-5.3, 1.9))
RULE_TEST(Cmath, Floor, double, std::floor(x), Point(2.3), Point(2).slopes(0))
RULE_TEST(Cmath, Ceil, double, x* std::ceil(x), Point(2.3), Point(-2.7))
RULE_TEST(Cmath, Trunc, double, x* std::trunc(x), Point(2.3), Point(-2.7))
RULE_TEST(Cmath, Round, double, x* std::round(x), Point(2.3), Point(-2.7))
RULE_TEST(Cmath, Rint, double, x* std::rint(x), Point(2.3), Point(-2.7))
RULE_TEST(Cmath, Nearbyint, double, x* std::nearbyint(x), Point(2.3), Point(-2.7))
RULE_TEST(Cmath, Logb, double, x* std::logb(x), Point(9.3), Point(-0.1))

// The floating-point representation
RULE_TEST(Cmath, Frexp, double, fraction(x), Point(9.3), Point(-0.1))
RULE_TEST(Cmath, Ldexp, double, std::ldexp(x, 3), Point(0.7))
RULE_TEST(Cmath, Scalbn, double, std::scalbn(x, -2), Point(0.7))
RULE_TEST(Cmath, Scalbln, double, std::scalbln(x, 5L), Point(0.7))
RULE_TEST(Cmath, Nextafter, double, std::nextafter(x, y), Point(0.7, 2))
RULE_TEST(Cmath, Nexttoward, double, std::nexttoward(x, y), Point(0.7, 2))

// Other types and spellings
RULE_TEST(Cmath, FloatExp, float, std::exp(x) * std::log(y), Point(0.7, 1.8))
RULE_TEST(Cmath, FloatPow, float, std::pow(x, y), Point(0.7, 1.8), Point(0, 2).slopes(0, 0))
RULE_TEST(Cmath, FloatHypot, float, std::hypot(x, y), Point(3e30, 4e30).slopes(0.6, 0.8))
RULE_TEST(Cmath, FloatLgamma, float, std::lgamma(x), Point(0.3), Point(-2.4))
RULE_TEST(Cmath, FloatKinks, float, std::abs(x) + std::fmax(y, z), Point(-1, 2, 3),
          Point(0, 1, 1).slopes(0, 1, 0))
RULE_TEST(Cmath, FloatSuffix, float, sinf(x) * erff(y),
          Point(0.75, 0.5).slopes(std::cos(0.75) * std::erf(0.5),
                                  std::sin(0.75) * M_2_SQRTPI * std::exp(-0.25)))
RULE_TEST(Cmath, LongDouble, long double, std::erf(x) * std::tgamma(y), Point(0.7, 1.8))
RULE_TEST(Cmath, GlobalAndBuiltin, double, ::sin(x) * __builtin_exp(y), Point(0.7, 1.8))

#if defined(__GLIBC__) && defined(_GNU_SOURCE)
RULE_TEST(Cmath, Exp10, double, ::exp10(x), Point(0.7), Point(-2.1))
RULE_TEST(Cmath, J0, double, ::j0(x), Point(0.7), Point(-2.1), Point(0).slopes(0))
RULE_TEST(Cmath, J1, double, ::j1(x), Point(0.7), Point(-2.1), Point(0).slopes(0.5))
RULE_TEST(Cmath, Jn, double, ::jn(3, x) + ::jn(0, y) + ::jn(-2, z), Point(0.7, -2.1, 4.4),
          Point(0, 0, 0))
RULE_TEST(Cmath, Y0, double, ::y0(x), Point(0.7), Point(4.4))
RULE_TEST(Cmath, Y1, double, ::y1(x), Point(0.7), Point(4.4))
RULE_TEST(Cmath, Yn, double, ::yn(3, x) + ::yn(0, y) + ::yn(-2, z), Point(1.7, 2.1, 4.4))
RULE_TEST(Cmath, FloatJ1, float, ::j1f(x), Point(0).slopes(0.5))
#endif

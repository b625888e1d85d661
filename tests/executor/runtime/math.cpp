// CUDA's mathematical functions. Those in single precision, and the fast ones, are the rounded
// results of those in double precision, so they are more accurate here than on a GPU.
#include <algorithm>
#include <cmath>
#include <numbers>

namespace executor::math {
namespace {

using std::numbers::pi, std::numbers::sqrt2, std::numbers::inv_sqrtpi;

double sinpi(double x) {
  const double turn = std::remainder(x, 2), size = std::abs(turn);
  return std::copysign(std::sin(pi * std::min(size, 1 - size)), turn);
}

double cospi(double x) { return sinpi(0.5 - std::abs(std::remainder(x, 2))); }

double erfcx(double x) {
  if (!(x > 25)) {
    const long double wide = x;
    return static_cast<double>(std::exp(wide * wide) * std::erfc(wide));
  }
  double sum = 1, term = 1;  // The asymptotic series, where erfc would underflow.
  for (int k = 1; k < 10; ++k) sum += term *= (0.5 - k) / x / x;
  return inv_sqrtpi * sum / x;
}

double erfinv(double y);

double erfcinv(double y) {
  if (y > 1.5) return -erfcinv(2 - y);
  if (y >= 0.5) return erfinv(1 - y);
  const double logarithm = std::log(y);
  double x = std::sqrt(-logarithm);
  // Newton's method on log(erfc(x)), which is concave.
  for (int step = 0; step < 8 && std::isfinite(x); ++step)
    x += (std::log(erfcx(x)) - x * x - logarithm) * erfcx(x) / (2 * inv_sqrtpi);
  return x;
}

double erfinv(double y) {
  if (std::abs(y) > 0.5) return std::copysign(erfcinv(1 - std::abs(y)), y);
  double x = y;
  for (int step = 0; step < 6; ++step) x -= (std::erf(x) - y) * std::exp(x * x) / (2 * inv_sqrtpi);
  return x;
}

double normcdf(double x) { return 0.5 * std::erfc(-x / sqrt2); }
double normcdfinv(double p) { return -sqrt2 * erfcinv(2 * p); }
double rsqrt(double x) { return 1 / std::sqrt(x); }
double rcbrt(double x) { return 1 / std::cbrt(x); }
double rhypot(double x, double y) { return 1 / std::hypot(x, y); }

double bessel_i(int order, double x) {
  const double quarter_square = x * x / 4;
  double term = order == 0 ? 1 : x / 2, sum = term;
  for (double k = 1; std::abs(term) > 1e-18 * std::abs(sum); ++k)
    sum += term *= quarter_square / (k * (k + order));
  return sum;
}

double cyl_bessel_i0(double x) { return bessel_i(0, x); }
double cyl_bessel_i1(double x) { return bessel_i(1, x); }

template <class Real>
double norm(int count, const Real* values) {
  double length = 0;
  for (int i = 0; i < count; ++i) length = std::hypot(length, values[i]);
  return length;
}

}  // namespace

extern "C" {

// Defines executor_<name> and executor_<name>f, whose parameters and body may mention `Real`.
#define DEFINE_BOTH(Result, name, parameters, ...)                     \
  namespace in_double {                                                \
  using Real = double;                                                 \
  Result executor_##name parameters { return Result(__VA_ARGS__); }    \
  }                                                                    \
  namespace in_float {                                                 \
  using Real = float;                                                  \
  Result executor_##name##f parameters { return Result(__VA_ARGS__); } \
  }
#define UNARY(name) DEFINE_BOTH(Real, name, (Real x), name(double{x}))
#define BINARY(name) DEFINE_BOTH(Real, name, (Real x, Real y), name(double{x}, double{y}))
#define FAST(name) \
  float executor_fast_##name##f(float x) { return executor_##name##f(x); }

// clang-format off
UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(ceil)
UNARY(cos) UNARY(cosh) UNARY(cospi) UNARY(cyl_bessel_i0) UNARY(cyl_bessel_i1) UNARY(erf)
UNARY(erfc) UNARY(erfcinv) UNARY(erfcx) UNARY(erfinv) UNARY(exp) UNARY(exp10) UNARY(exp2)
UNARY(expm1) UNARY(floor) UNARY(j0) UNARY(j1) UNARY(lgamma) UNARY(log) UNARY(log10) UNARY(log1p)
UNARY(log2) UNARY(logb) UNARY(nearbyint) UNARY(normcdf) UNARY(normcdfinv) UNARY(rcbrt) UNARY(rint)
UNARY(round) UNARY(rsqrt) UNARY(sin) UNARY(sinh) UNARY(sinpi) UNARY(tan) UNARY(tanh) UNARY(tgamma)
UNARY(trunc) UNARY(y0) UNARY(y1)

BINARY(atan2) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot)
BINARY(pow) BINARY(remainder) BINARY(rhypot)

DEFINE_BOTH(Real, fma, (Real x, Real y, Real z), std::fma(x, y, z))
DEFINE_BOTH(Real, nextafter, (Real x, Real y), std::nextafter(x, y))
DEFINE_BOTH(Real, powi, (Real x, int n), std::pow(x, n))
DEFINE_BOTH(Real, ldexp, (Real x, int n), std::ldexp(x, n))
DEFINE_BOTH(Real, scalbn, (Real x, int n), std::scalbn(x, n))
DEFINE_BOTH(Real, jn, (int n, Real x), n < 0 ? NAN : jn(n, x))
DEFINE_BOTH(Real, yn, (int n, Real x), n < 0 ? NAN : yn(n, x))
DEFINE_BOTH(Real, nan, (const char*), NAN)
DEFINE_BOTH(Real, frexp, (Real x, int* exponent), std::frexp(x, exponent))
DEFINE_BOTH(Real, modf, (Real x, Real* whole), std::modf(x, whole))
DEFINE_BOTH(Real, remquo, (Real x, Real y, int* quotient), std::remquo(x, y, quotient))
DEFINE_BOTH(Real, norm, (int count, const Real* values), math::norm(count, values))
DEFINE_BOTH(Real, rnorm, (int count, const Real* values), 1 / math::norm(count, values))
DEFINE_BOTH(Real, norm3d, (Real x, Real y, Real z), hypot(hypot(x, y), z))
DEFINE_BOTH(Real, rnorm3d, (Real x, Real y, Real z), rhypot(hypot(x, y), z))
DEFINE_BOTH(Real, norm4d, (Real x, Real y, Real z, Real w), hypot(hypot(x, y), hypot(z, w)))
DEFINE_BOTH(Real, rnorm4d, (Real x, Real y, Real z, Real w), rhypot(hypot(x, y), hypot(z, w)))
DEFINE_BOTH(void, sincos, (Real x, Real* s, Real* c), (*s = sin(double{x}), *c = cos(double{x})))
DEFINE_BOTH(void, sincospi, (Real x, Real* s, Real* c), (*s = sinpi(x), *c = cospi(x)))
DEFINE_BOTH(int, ilogb, (Real x), std::ilogb(x))
using Long = long long;
DEFINE_BOTH(Long, llrint, (Real x), std::llrint(x))
DEFINE_BOTH(Long, llround, (Real x), std::llround(x))

using namespace in_float;
FAST(cos) FAST(exp) FAST(exp10) FAST(log) FAST(log10) FAST(log2) FAST(sin) FAST(tan) FAST(tanh)
    // clang-format on

    void executor_fast_sincosf(float x, float* s, float* c) {
  executor_sincosf(x, s, c);
}

/// It goes through the logarithm, so a negative base gives a NaN.
float executor_fast_powf(float x, float y) { return static_cast<float>(exp2(y * log2(double{x}))); }

float executor_fast_fdividef(float x, float y) { return x / y; }
float executor_frsqrt_rn(float x) { return executor_rsqrtf(x); }
float executor_saturatef(float x) { return std::fmin(std::fmax(x, 0.0F), 1.0F); }

int executor_finitef(float x) { return std::isfinite(x); }
int executor_isfinited(double x) { return std::isfinite(x); }
int executor_isinff(float x) { return std::isinf(x); }
int executor_isinfd(double x) { return std::isinf(x); }
int executor_isnanf(float x) { return std::isnan(x); }
int executor_isnand(double x) { return std::isnan(x); }
int executor_signbitf(float x) { return std::signbit(x); }
int executor_signbitd(double x) { return std::signbit(x); }

}  // extern "C"
}  // namespace executor::math

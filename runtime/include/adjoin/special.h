// Functions that the derivatives of <cmath> need and <cmath> lacks. Generated code calls them.
// Each family contains its own derivatives, so differentiating again needs nothing new.
// Those whose primal CUDA offers can be called from device code.
#pragma once

#include <adjoin/host_device.h>

#include <cmath>
#include <limits>
#include <type_traits>

namespace adjoin {
namespace detail::special {

/// The type to compute in, so that a float result is not limited by float's range and rounding.
/// nvcc warns of `long double` in a function that may run on the device, even if it never does.
#ifdef __CUDA_ARCH__
template <class T>
using Wide = double;
#else
template <class T>
using Wide = std::common_type_t<T, double>;
#endif
using Widest = Wide<long double>;

inline constexpr long double pi = 3.14159265358979323846264338327950288L;

/// B(2j) / (2j)! for j = 1, 2, ...: the coefficients of the Euler-Maclaurin formula.
/// They are members because device code cannot read an array at namespace scope.
template <class T>
struct EulerMaclaurin {
  T coefficients[10] = {
      T(1) / T(12),
      T(-1) / T(720),
      T(1) / T(30240),
      T(-1) / T(1209600),
      T(1) / T(47900160),
      T(-691) / T(1307674368000),
      T(1) / T(74724249600),
      T(-3617) / T(10670622842880000),
      T(43867) / T(5109094217170944000),
      T(-174611) / (T(802857662698291200) * 1000),
  };
};

template <class T>
ADJOIN_DETAIL_HOST_DEVICE T whole_power(T x, int n) {
  T product = 1;
  for (int i = 0; i < n; ++i) product *= x;
  return product;
}

template <class T>
ADJOIN_DETAIL_HOST_DEVICE T factorial(int n) {
  T product = 1;
  for (int i = 2; i <= n; ++i) product *= T(i);
  return product;
}

/// Steps x up by the recurrence until the asymptotic series is exact to rounding.
ADJOIN_DETAIL_ANY_TYPE
template <class T>
ADJOIN_DETAIL_HOST_DEVICE T polygamma_of_positive(int n, T x) {
  T sum = 0;
  const int large = std::numeric_limits<T>::digits / 4 + n;
  for (; x < T(large); x += 1) sum += whole_power(1 / x, n + 1);

  T tail = 1 / (2 * x);
  T term = T(n + 1) / (x * x);
  T next = T(n + 2);
  const EulerMaclaurin<T> series;
  for (const T coefficient : series.coefficients) {
    tail += coefficient * term;
    term *= next * (next + 1) / (x * x);
    next += 2;
  }
  sum += n == 0 ? tail - std::log(x) : whole_power(1 / x, n) * (tail + 1 / T(n));
  return factorial<T>(n) * (n % 2 == 0 ? -sum : sum);
}

/// A truncated Taylor series: `at[i]` is the i-th derivative over i!.
struct Series {
  static constexpr int capacity = 9;
  int order;
  long double at[capacity];

  Series operator*(const Series& other) const {
    Series product{order, {}};
    for (int i = 0; i <= order; ++i)
      for (int j = 0; j <= i; ++j) product.at[i] += at[j] * other.at[i - j];
    return product;
  }

  void add(long double scale, const Series& other) {
    for (int i = 0; i <= order; ++i) at[i] += scale * other.at[i];
  }
};

/// The series of base^-s in s.
inline Series inverse_power_series(int order, long double base, long double s) {
  Series power{order, {std::pow(base, -s)}};
  for (int i = 1; i <= order; ++i) power.at[i] = -power.at[i - 1] * std::log(base) / i;
  return power;
}

/// The series of zeta by Euler-Maclaurin summation, whose terms cancel badly once s is negative.
inline Series summed_zeta_series(int order, long double s) {
  constexpr int cut = 16;
  Series tail{order, {cut / (s - 1)}};
  for (int i = 1; i <= order; ++i) tail.at[i] = tail.at[i - 1] / (1 - s);
  tail.at[0] += 0.5L;

  Series term{order, {s / cut, 1.0L / cut}};
  long double next = s;
  const EulerMaclaurin<long double> series;
  for (const long double coefficient : series.coefficients) {
    tail.add(coefficient, term);
    for (int i = 0; i < 2; ++i) term = term * Series{order, {++next / cut, 1.0L / cut}};
  }

  Series zeta = inverse_power_series(order, cut, s) * tail;
  for (int k = cut - 1; k >= 1; --k) zeta.add(1, inverse_power_series(order, k, s));
  return zeta;
}

/// The series of zeta(s) = 2 (2 pi)^(s - 1) sin(pi s / 2) gamma(1 - s) zeta(1 - s).
inline Series reflected_zeta_series(int order, long double s) {
  Series mirrored = summed_zeta_series(order, 1 - s);
  Series gamma{order, {std::tgamma(1 - s)}};
  Series power{order, {2 * std::pow(2 * pi, s - 1)}};
  Series sine{order, {}};
  for (int i = 1; i <= order; ++i) {
    power.at[i] = power.at[i - 1] * std::log(2 * pi) / i;
    for (int j = 0; j < i; ++j)  // From gamma' = digamma * gamma.
      gamma.at[i] +=
          polygamma_of_positive<Widest>(j, 1 - s) / factorial<Widest>(j) * gamma.at[i - 1 - j] / i;
  }
  mirrored = mirrored * gamma;
  for (int i = 0; i <= order; ++i) {
    if (i % 2 == 1) mirrored.at[i] = -mirrored.at[i];
    sine.at[i] = whole_power<Widest>(pi / 2, i) / factorial<Widest>(i) *
                 std::sin(pi / 2 * std::fmod(s + i, 4.0L));
  }
  return power * sine * mirrored;
}

/// The positive nodes of the 16-point Gauss-Legendre rule, with their weights.
inline constexpr long double gauss_legendre[8][2] = {
    {0.0950125098376374401853L, 0.1894506104550684962854L},
    {0.2816035507792589132305L, 0.1826034150449235888668L},
    {0.4580167776572273863424L, 0.1691565193950025381893L},
    {0.6178762444026437484467L, 0.1495959888165767320815L},
    {0.7554044083550030338951L, 0.1246289712555338720525L},
    {0.8656312023878317438805L, 0.0951585116824927848099L},
    {0.9445750230732325760780L, 0.0622535239386478928628L},
    {0.9894009349916499325962L, 0.0271524594117540948518L},
};

/// The integrand of `elliptic_moment`, and its integral within the first quarter period.
template <class T>
struct EllipticIntegrand {
  int a, b, c;
  T k, nu;

  // Both factors are written as sums, which do not cancel as k or nu nears 1.
  struct Factors {
    T sine2, pole, delta2;
  };
  Factors factors(T theta) const {
    const T sine2 = whole_power(std::sin(theta), 2), cosine2 = whole_power(std::cos(theta), 2);
    return {sine2, b == 0 ? 1 : cosine2 + (1 - nu) * sine2, cosine2 + (1 - k) * (1 + k) * sine2};
  }

  T operator()(T theta) const {
    const Factors f = factors(theta);
    return whole_power(f.sine2, a) / (whole_power(f.pole, b) * whole_power(std::sqrt(f.delta2), c));
  }

  /// The factors are monotonic, so where they barely change no singularity is near, and one Gauss
  /// rule is exact to rounding. Elsewhere, bisect.
  T integral(T from, T to, int depth = std::numeric_limits<T>::digits) const {
    const Factors first = factors(from), last = factors(to);
    if (!(last.pole > 0 && last.delta2 > 0)) return std::numeric_limits<T>::quiet_NaN();

    const auto steep = [](T x, T y) { return 2 * x > 3 * y || 2 * y > 3 * x; };
    const T middle = (from + to) / 2, radius = (to - from) / 2;
    if (depth > 0 && (steep(first.pole, last.pole) || steep(first.delta2, last.delta2)))
      return integral(from, middle, depth - 1) + integral(middle, to, depth - 1);

    T sum = 0;
    for (const auto& [node, weight] : gauss_legendre)
      sum += T(weight) * ((*this)(middle - radius * T(node)) + (*this)(middle + radius * T(node)));
    return radius * sum;
  }
};

}  // namespace detail::special

/// The (n + 1)-th derivative of lgamma, for n >= 0. NaN at the poles 0, -1, -2, ...
ADJOIN_DETAIL_ANY_TYPE
template <class T>
ADJOIN_DETAIL_HOST_DEVICE T polygamma(int n, T x) {
  using detail::special::polygamma_of_positive;
  const detail::special::Wide<T> z = x;
  if (z > 0) return T(polygamma_of_positive(n, z));
  if (z == std::floor(z)) return T(NAN);
  // Reflect twice: the cotangent terms at x and at its fractional part are equal, and drop out.
  const auto mirrored =
      polygamma_of_positive(n, 1 - z) - polygamma_of_positive(n, std::ceil(z) - z);
  return T(polygamma_of_positive(n, z - std::floor(z)) + (n % 2 == 0 ? mirrored : -mirrored));
}

/// The derivative of lgamma.
template <class T>
ADJOIN_DETAIL_HOST_DEVICE T digamma(T x) {
  return adjoin::polygamma(0, x);
}

/// The n-th derivative of Riemann's zeta function, for n from 0 to 8; NaN for any other n.
template <class T>
T zeta_derivative(int n, T s) {
  using namespace detail::special;
  if (n < 0 || n >= Series::capacity) return std::numeric_limits<T>::quiet_NaN();
  const Series zeta = s < T(-0.5) ? reflected_zeta_series(n, s) : summed_zeta_series(n, s);
  return T(zeta.at[n] * factorial<Widest>(n));
}

/// The n-th derivative of the Legendre polynomial of degree l. This is a Gegenbauer polynomial,
/// whose recurrence holds at x = 1 and x = -1, where the textbook quotient is 0 / 0.
template <class T>
T legendre_derivative(unsigned n, unsigned l, T x) {
  using W = detail::special::Wide<T>;
  if (n > l) return 0;
  W previous = 0, current = 1;
  for (unsigned i = 1; i <= n; ++i) current *= W(2 * i - 1);
  for (unsigned i = n; i < l; ++i) {
    const W next = (W(2 * i + 1) * W(x) * current - W(i + n) * previous) / W(i + 1 - n);
    previous = current;
    current = next;
  }
  return T(current);
}

/// The integral from 0 to phi of s^(2a) / ((1 - nu s^2)^b (1 - k^2 s^2)^(c / 2)), where s is the
/// sine and a, b, c >= 0. Every derivative of an elliptic integral in k or nu is one of these. The
/// closed forms divide by k, nu and k^2 - nu, so they lose all accuracy near harmless points.
template <class T>
T elliptic_moment(int a, int b, int c, T k, T nu, T phi) {
  using W = detail::special::Wide<T>;
  const detail::special::EllipticIntegrand<W> integrand{a, b, c, k, nu};
  const W pi = W(detail::special::pi);
  const W rest = std::remainder(W(phi), pi);
  const W periods = std::round((phi - rest) / pi);
  const W whole = periods == 0 ? 0 : 2 * periods * integrand.integral(0, pi / 2);
  return T(whole + std::copysign(integrand.integral(0, std::fabs(rest)), rest));
}

#if defined(__GLIBC__) && defined(_GNU_SOURCE)
// Overloads for the functions that C spells differently for each type and C++ does not adopt.
ADJOIN_DETAIL_HOST_DEVICE inline float power_of_ten(float x) { return ::exp10f(x); }
ADJOIN_DETAIL_HOST_DEVICE inline double power_of_ten(double x) { return ::exp10(x); }
inline long double power_of_ten(long double x) { return ::exp10l(x); }

// CUDA's jn and yn give NaN for a negative order, which the recurrences for derivatives reach.
#ifdef __CUDACC__
#define ADJOIN_DETAIL_OF_ANY_ORDER(f, n, x) ((n < 0 && n % 2 != 0 ? -1 : 1) * f(n < 0 ? -n : n, x))
#else
#define ADJOIN_DETAIL_OF_ANY_ORDER(f, n, x) f(n, x)
#endif
ADJOIN_DETAIL_HOST_DEVICE inline float bessel_j(int n, float x) {
  return ADJOIN_DETAIL_OF_ANY_ORDER(::jnf, n, x);
}
ADJOIN_DETAIL_HOST_DEVICE inline double bessel_j(int n, double x) {
  return ADJOIN_DETAIL_OF_ANY_ORDER(::jn, n, x);
}
inline long double bessel_j(int n, long double x) { return ::jnl(n, x); }

ADJOIN_DETAIL_HOST_DEVICE inline float bessel_y(int n, float x) {
  return ADJOIN_DETAIL_OF_ANY_ORDER(::ynf, n, x);
}
ADJOIN_DETAIL_HOST_DEVICE inline double bessel_y(int n, double x) {
  return ADJOIN_DETAIL_OF_ANY_ORDER(::yn, n, x);
}
inline long double bessel_y(int n, long double x) { return ::ynl(n, x); }
#undef ADJOIN_DETAIL_OF_ANY_ORDER
#endif

}  // namespace adjoin

// Differentiates each function of CUDA's math API in device code, to the third order, and compares
// with finite differences of the primal in double. Build it with nvcc's -G: optimising it takes
// minutes, and fused multiplications would let the values of a primal and its derivatives differ.
#include <adjoin/adjoin.h>

#include <cmath>
#include <cstdio>
#include <type_traits>
#include <vector>

// A row is a value for x, and one function of x, y, z and w, in float and in double.
// clang-format off
#define FUNCTION(ROW, at, name, ...) ROW(at, name##f(__VA_ARGS__), name(__VA_ARGS__))
#define OVERLOAD(ROW, at, expression) ROW(at, expression, expression)
#define ROUNDED(ROW, mode)                                                                      \
  ROW(0.3, __fadd_##mode(x, y) * __fsub_##mode(z, w),                                           \
      __dadd_##mode(x, y) * __dsub_##mode(z, w))                                                \
  ROW(0.3, __fdiv_##mode(__fmul_##mode(x, y), z), __ddiv_##mode(__dmul_##mode(x, y), z))        \
  ROW(0.6, __frcp_##mode(y) + __fsqrt_##mode(x), __drcp_##mode(y) + __dsqrt_##mode(x))          \
  ROW(0.3, __fmaf_##mode(x, y, z), __fma_##mode(x, y, z))                                       \
  ROW(0.3, __fmaf_ieee_##mode(x, y, z), x * y + z)                                              \
  ROW(2.3, __double2float_##mode(double(x) * y) * __float2int_##mode(x),                        \
      x * y * __double2int_##mode(x))
#define TABLE(ROW)                                                                              \
  FUNCTION(ROW, 0.6, rsqrt, x)                                                                  \
  FUNCTION(ROW, -0.6, rcbrt, x)                                                                 \
  FUNCTION(ROW, 0.3, sinpi, x)                                                                  \
  FUNCTION(ROW, 0.3, cospi, x)                                                                  \
  FUNCTION(ROW, 0.3, erfinv, x)                                                                 \
  FUNCTION(ROW, 0.6, erfcinv, x)                                                                \
  FUNCTION(ROW, 0.3, erfcx, x)                                                                  \
  ROW(6.5, 1e2f * erfcxf(x), 1e2 * erfcx(x))                                                    \
  ROW(300.0, 1e5f * erfcxf(x), 1e5 * erfcx(x))                                                  \
  FUNCTION(ROW, 0.3, normcdf, x)                                                                \
  FUNCTION(ROW, 0.4, normcdfinv, x)                                                             \
  FUNCTION(ROW, 0.0, cyl_bessel_i0, x)                                                          \
  FUNCTION(ROW, 0.45, cyl_bessel_i1, x)                                                         \
  FUNCTION(ROW, -1.7, cyl_bessel_i1, x)                                                         \
  FUNCTION(ROW, 0.3, rhypot, x, y)                                                              \
  FUNCTION(ROW, 0.3, norm3d, x, y, z)                                                           \
  FUNCTION(ROW, 0.3, norm4d, x, y, z, w)                                                        \
  FUNCTION(ROW, 0.3, rnorm3d, x, y, z)                                                          \
  FUNCTION(ROW, 0.3, rnorm4d, x, y, z, w)                                                       \
  OVERLOAD(ROW, 0.3, length)                                                                    \
  OVERLOAD(ROW, 0.3, inverse)                                                                   \
  FUNCTION(ROW, 0.3, fdivide, x, y)                                                             \
  ROW(0.3, (sincosf(x, &s, &c), s * y + c), (sincos(x, &s, &c), s * y + c))                     \
  ROW(0.3, (sincospif(x, &s, &c), s * y + c), (sincospi(x, &s, &c), s * y + c))                 \
  OVERLOAD(ROW, 0.3, rsqrt(y) * normcdf(x))                                                     \
  OVERLOAD(ROW, 0.3, min(x, y) * max(z, w))                                                     \
  OVERLOAD(ROW, 0.3, min(x, 1.0) * max(0.5f, y))                                                \
  OVERLOAD(ROW, -0.3, pow(x, 3) + pow(y, 1.5))                                                  \
  OVERLOAD(ROW, -0.3, abs(x) * std::abs(z) * std::exp(y))                                       \
  ROW(0.3, __expf(x), exp(x))                                                                   \
  ROW(0.3, __exp10f(x), exp10(x))                                                               \
  ROW(0.6, __logf(x), log(x))                                                                   \
  ROW(0.6, __log2f(x), log2(x))                                                                 \
  ROW(0.6, __log10f(x), log10(x))                                                               \
  ROW(0.3, __sinf(x), sin(x))                                                                   \
  ROW(0.3, __cosf(x), cos(x))                                                                   \
  ROW(0.3, __tanf(x), tan(x))                                                                   \
  ROW(0.3, (__sincosf(x, &s, &c), s * y + c), sin(x) * y + cos(x))                              \
  ROW(0.6, __powf(x, y), pow(x, y))                                                             \
  ROW(0.3, __fdividef(x, y), x / y)                                                             \
  ROW(0.6, __frsqrt_rn(x), 1 / sqrt(x))                                                         \
  ROW(1.5, __saturatef(x) * __saturatef(y) + __saturatef(z), y)                                 \
  ROUNDED(ROW, rn)                                                                              \
  ROUNDED(ROW, rz)                                                                              \
  ROUNDED(ROW, ru)                                                                              \
  ROUNDED(ROW, rd)                                                                              \
  /* The rules of cmath.h, which must give device code too. */                                  \
  FUNCTION(ROW, 0.3, exp2, x)                                                                   \
  FUNCTION(ROW, 0.3, exp10, x)                                                                  \
  FUNCTION(ROW, 0.3, expm1, x)                                                                  \
  FUNCTION(ROW, 0.6, log, x)                                                                    \
  FUNCTION(ROW, 0.6, log2, x)                                                                   \
  FUNCTION(ROW, 0.6, log10, x)                                                                  \
  FUNCTION(ROW, 0.3, log1p, x)                                                                  \
  FUNCTION(ROW, 0.6, pow, x, y)                                                                 \
  FUNCTION(ROW, 0.6, sqrt, x)                                                                   \
  FUNCTION(ROW, 0.6, cbrt, x)                                                                   \
  FUNCTION(ROW, 0.3, hypot, x, y)                                                               \
  FUNCTION(ROW, 0.3, tan, x)                                                                    \
  FUNCTION(ROW, 0.3, asin, x)                                                                   \
  FUNCTION(ROW, 0.3, acos, x)                                                                   \
  FUNCTION(ROW, 0.3, atan, x)                                                                   \
  FUNCTION(ROW, 0.3, atan2, x, y)                                                               \
  FUNCTION(ROW, 0.3, sinh, x)                                                                   \
  FUNCTION(ROW, 0.3, cosh, x)                                                                   \
  FUNCTION(ROW, 0.3, tanh, x)                                                                   \
  FUNCTION(ROW, 0.3, asinh, x)                                                                  \
  FUNCTION(ROW, 1.7, acosh, x)                                                                  \
  FUNCTION(ROW, 0.3, atanh, x)                                                                  \
  FUNCTION(ROW, 0.3, erf, x)                                                                    \
  FUNCTION(ROW, 0.3, erfc, x)                                                                   \
  FUNCTION(ROW, -1.5, lgamma, x)                                                                \
  FUNCTION(ROW, 1.7, tgamma, x)                                                                 \
  FUNCTION(ROW, 0.3, fma, x, y, z)                                                              \
  FUNCTION(ROW, -0.3, fabs, x)                                                                  \
  FUNCTION(ROW, 0.3, copysign, x, z)                                                            \
  FUNCTION(ROW, 0.3, fmax, x, y)                                                                \
  FUNCTION(ROW, 0.3, fmin, x, y)                                                                \
  FUNCTION(ROW, 1.7, fdim, x, y)                                                                \
  FUNCTION(ROW, 1.7, fmod, x, y)                                                                \
  FUNCTION(ROW, 1.5, remainder, x, y)                                                           \
  FUNCTION(ROW, 1.5, remquo, x, y, &n)                                                          \
  FUNCTION(ROW, 1.7, frexp, x, &n)                                                              \
  FUNCTION(ROW, 1.7, modf, x, &s)                                                               \
  FUNCTION(ROW, 0.3, ldexp, x, 3)                                                               \
  FUNCTION(ROW, 0.3, scalbn, x, 3)                                                              \
  FUNCTION(ROW, 0.3, scalbln, x, 3)                                                             \
  FUNCTION(ROW, 0.3, nextafter, x, y)                                                           \
  FUNCTION(ROW, 0.0, j0, x)                                                                     \
  FUNCTION(ROW, 0.3, j1, x)                                                                     \
  FUNCTION(ROW, 1.7, jn, 0, x)                                                                  \
  FUNCTION(ROW, 1.7, y0, x)                                                                     \
  FUNCTION(ROW, 1.7, y1, x)                                                                     \
  FUNCTION(ROW, 1.7, yn, 0, x)                                                                  \
  OVERLOAD(ROW, 2.3, y * (floor(x) + ceil(x) + trunc(x) + round(x) + rint(x) + nearbyint(x)))   \
  OVERLOAD(ROW, 2.3, isfinite(x) && !isnan(y) ? y * logb(x) * lrint(x) : 0)
// clang-format on

#define FLOAT_CASE(at, in_float, in_double) \
  if (row == 0) result = in_float;          \
  --row;
#define DOUBLE_CASE(at, in_float, in_double) FLOAT_CASE(at, in_double, in_float)

template <class T>
__device__ __noinline__ T apply(int row, const T* p) {
  const T x = p[0], y = p[1], z = p[2], w = p[3];
  T result = 0, s = 0, c = 0;
  int n = 0;
  if constexpr (std::is_same_v<T, float>) {
    const T length = normf(3, p), inverse = rnormf(4, p);
    TABLE(FLOAT_CASE)
  } else {
    const T length = norm(3, p), inverse = rnorm(4, p);
    TABLE(DOUBLE_CASE)
  }
  return result;
}

// clang-format off
#define DERIVATIVES(T)                                                                            \
  ADJOIN_FORWARD(apply<T>, p, return)                                                             \
  __device__ T first_##T(int row, const T* p, const T* v, T& slope);                              \
  ADJOIN_GRADIENT(apply<T>, p)                                                                    \
  __device__ T gradient_##T(int row, const T* p, T* d_p);                                         \
  ADJOIN_FORWARD(gradient_##T, p, d_p)                                                            \
  __device__ T second_##T(int row, const T* p, const T* v, T* d_p, T* curvature);                 \
  ADJOIN_FORWARD(second_##T, p, curvature)                                                        \
  __device__ T third_##T(int row, const T* p, const T* u, const T* v, T* d_p, T* curvature,       \
                         T* change);                                                              \
  __device__ Along differentiate(int row, const T* p, const T* v) {                               \
    T slope = 0, gradient[4] = {}, curvature[4] = {}, change[4] = {}, unused[2][4] = {};          \
    const T value = apply(row, p);                                                                \
    const T values[] = {first_##T(row, p, v, slope), gradient_##T(row, p, gradient),              \
                        second_##T(row, p, v, unused[0], curvature),                              \
                        third_##T(row, p, v, v, unused[0], unused[1], change)};                   \
    Along along = {value, slope, dot(gradient, v), dot(curvature, v), dot(change, v), true};      \
    for (const T returned : values) along.same_values &= returned == value;                       \
    return along;                                                                                 \
  }
// clang-format on

/// A function's value and derivatives along one direction.
struct Along {
  double value, forward, reverse, second, third;
  bool same_values;  // Whether each derivative returned just what the primal did.
};

template <class T>
__device__ double dot(const T* a, const T* b) {
  return double(a[0]) * b[0] + double(a[1]) * b[1] + double(a[2]) * b[2] + double(a[3]) * b[3];
}

DERIVATIVES(float)
DERIVATIVES(double)

struct Row {
  double at;
  Along in_float, in_double, expected;
};

__device__ Along finite_differences(int row, const double* p, const double* v) {
  const double h = 1.0 / 256;
  double odd[4], even[4];
  for (int k = 0; k < 4; ++k) {
    double above[4], below[4];
    for (int i = 0; i < 4; ++i) above[i] = p[i] + k * h * v[i], below[i] = p[i] - k * h * v[i];
    const double a = apply(row, above), b = apply(row, below);
    odd[k] = a - b, even[k] = a + b;
  }
  const double slope = (45 * odd[1] - 9 * odd[2] + odd[3]) / (60 * h);
  const double second =
      (-245 * even[0] + 270 * even[1] - 27 * even[2] + 2 * even[3]) / (180 * h * h);
  const double third = (-13 * odd[1] + 8 * odd[2] - odd[3]) / (8 * h * h * h);
  return {even[0] / 2, slope, slope, second, third, true};
}

__global__ void measure(Row* rows) {
  Row& row = rows[threadIdx.x];
  const double p[] = {row.at, 0.7, -1.3, 0.4}, v[] = {0.875, -0.5, 0.375, 0.625};
  float short_p[4], short_v[4];
  for (int i = 0; i < 4; ++i) short_p[i] = float(p[i]), short_v[i] = float(v[i]);
  row.in_float = differentiate(int(threadIdx.x), short_p, short_v);
  row.in_double = differentiate(int(threadIdx.x), p, v);
  row.expected = finite_differences(int(threadIdx.x), p, v);
}

/// Prints the differences beyond `tolerance`, or beyond what finite differences can resolve.
int count_failures(const char* name, const Along& got, const Along& expected, double tolerance) {
  int failures = got.same_values ? 0 : 1;
  if (failures > 0) std::printf("%s: a derivative returns another value than the primal\n", name);
  const auto check = [&](const char* what, double Along::* member, double resolution) {
    const double allowed = std::fmax(tolerance, resolution) * (1 + std::fabs(expected.*member));
    if (std::fabs(got.*member - expected.*member) <= allowed) return;
    std::printf("%s: %s is %.12g, not %.12g\n", name, what, got.*member, expected.*member);
    ++failures;
  };
  check("the value", &Along::value, 0);
  check("the tangent", &Along::forward, 1e-9);
  check("the gradient", &Along::reverse, 1e-9);
  check("the second derivative", &Along::second, 1e-7);
  check("the third derivative", &Along::third, 1e-4);
  return failures;
}

int main() {
#define POINT(at, in_float, in_double) {at, {}, {}, {}},
#define NAMES(at, in_float, in_double) {#in_float, #in_double},
  std::vector<Row> rows = {TABLE(POINT)};
  const char* const names[][2] = {TABLE(NAMES)};

  const std::size_t bytes = rows.size() * sizeof(Row);
  Row* on_device = nullptr;
  cudaMalloc(&on_device, bytes);
  cudaMemcpy(on_device, rows.data(), bytes, cudaMemcpyHostToDevice);
  measure<<<1, unsigned(rows.size())>>>(on_device);
  cudaMemcpy(rows.data(), on_device, bytes, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
    std::puts(cudaGetErrorString(status));
    return 1;
  }

  int failures = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    failures += count_failures(names[i][0], rows[i].in_float, rows[i].expected, 3e-5);
    failures += count_failures(names[i][1], rows[i].in_double, rows[i].expected, 1e-14);
  }
  std::printf("%zu rows, %d failures\n", rows.size(), failures);
  return failures == 0 ? 0 : 1;
}

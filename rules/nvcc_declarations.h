// What nvcc declares in every file and Clang does not. Only Adjoin reads this, so that it accepts
// the same calls and resolves them to the same types.
#pragma once
#pragma clang system_header

#include <type_traits>

// Clang has these for the device alone.
#define ADJOIN_DETAIL_INTEGER_MIN_MAX(T)           \
  ADJOIN_DETAIL_MIN_MAX(T, T, T)                   \
  ADJOIN_DETAIL_MIN_MAX(unsigned T, T, unsigned T) \
  ADJOIN_DETAIL_MIN_MAX(unsigned T, unsigned T, T) \
  ADJOIN_DETAIL_MIN_MAX(unsigned T, unsigned T, unsigned T)
#define ADJOIN_DETAIL_MIN_MAX(Result, A, B) \
  static inline Result min(A a, B b) {      \
    const Result left = a, right = b;       \
    return right < left ? right : left;     \
  }                                         \
  static inline Result max(A a, B b) {      \
    const Result left = a, right = b;       \
    return left < right ? right : left;     \
  }
ADJOIN_DETAIL_INTEGER_MIN_MAX(int)
ADJOIN_DETAIL_INTEGER_MIN_MAX(long)
ADJOIN_DETAIL_INTEGER_MIN_MAX(long long)
#undef ADJOIN_DETAIL_INTEGER_MIN_MAX
#undef ADJOIN_DETAIL_MIN_MAX

static inline float min(float a, float b) { return fminf(a, b); }
static inline double min(double a, double b) { return fmin(a, b); }
static inline double min(float a, double b) { return fmin(double(a), b); }
static inline double min(double a, float b) { return fmin(a, double(b)); }
static inline float max(float a, float b) { return fmaxf(a, b); }
static inline double max(double a, double b) { return fmax(a, b); }
static inline double max(float a, double b) { return fmax(double(a), b); }
static inline double max(double a, float b) { return fmax(a, double(b)); }

static inline float exp10(float x) { return exp10f(x); }
static inline float erfinv(float x) { return erfinvf(x); }
static inline float j0(float x) { return j0f(x); }
static inline float j1(float x) { return j1f(x); }
static inline float jn(int n, float x) { return jnf(n, x); }
static inline float y0(float x) { return y0f(x); }
static inline float y1(float x) { return y1f(x); }
static inline float yn(int n, float x) { return ynf(n, x); }
static inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }

// Clang's overload returns a float. The attribute makes this one the better match.
__device__ inline double pow(float x, int n) __attribute__((enable_if(true, ""))) {
  return pow(double(x), n);
}
namespace std {
using ::pow;
}

// Clang lacks these on both sides.
extern "C" __device__ float __tanhf(float x);
__device__ float2 atomicAdd(float2* address, float2 value);
__device__ float4 atomicAdd(float4* address, float4 value);

// Loads and stores with a hint for the cache.
#define ADJOIN_DETAIL_LOAD(name)        \
  template <class T>                    \
  __device__ T name(const T* address) { \
    return *address;                    \
  }
#define ADJOIN_DETAIL_STORE(name)                                 \
  template <class T>                                              \
  __device__ void name(T* address, std::common_type_t<T> value) { \
    *address = value;                                             \
  }
ADJOIN_DETAIL_LOAD(__ldca)
ADJOIN_DETAIL_LOAD(__ldlu)
ADJOIN_DETAIL_STORE(__stwb)
ADJOIN_DETAIL_STORE(__stcg)
ADJOIN_DETAIL_STORE(__stcs)
#undef ADJOIN_DETAIL_LOAD
#undef ADJOIN_DETAIL_STORE

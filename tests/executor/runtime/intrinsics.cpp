// CUDA's arithmetic with a chosen rounding, its conversions, and its functions of integers.
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>

namespace executor {
namespace {

using I32 = std::int32_t;
using U32 = std::uint32_t;
using I64 = std::int64_t;
using U64 = std::uint64_t;

template <class Value>
Value read_now(Value value) {
  const volatile Value copy = value;
  return copy;
}

/// The operands and the result are volatile, to keep the arithmetic between the changes of mode.
template <class Result, class Operation, class... Operands>
Result rounded(int mode, Operation operation, Operands... operands) {
  if (mode != FE_TONEAREST) std::fesetround(mode);
  const volatile Result result = operation(read_now(operands)...);
  if (mode != FE_TONEAREST) std::fesetround(FE_TONEAREST);
  return result;
}

template <class Integer>
Integer saturated(double whole) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(whole)) return 0;
  if (whole >= static_cast<double>(Limits::max())) return Limits::max();
  return whole <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<Integer>(whole);
}

template <class Bits>
Bits reversed(Bits bits) {
  Bits result = 0;
  for (std::size_t i = 0; i < 8 * sizeof bits; ++i, bits >>= 1) result = result << 1 | (bits & 1);
  return result;
}

}  // namespace
}  // namespace executor

#define IN_EACH_MODE(DEFINE, ...)        \
  DEFINE(rn, FE_TONEAREST, __VA_ARGS__)  \
  DEFINE(rz, FE_TOWARDZERO, __VA_ARGS__) \
  DEFINE(ru, FE_UPWARD, __VA_ARGS__)     \
  DEFINE(rd, FE_DOWNWARD, __VA_ARGS__)
#define OF_ONE(suffix, mode, name, Result, Operand, expression)                    \
  Result executor_##name##_##suffix(Operand a) {                                   \
    return rounded<Result>(mode, [](Operand x) { return Result(expression); }, a); \
  }
#define OF_TWO(suffix, mode, name, Real, operation)                                 \
  Real executor_##name##_##suffix(Real a, Real b) {                                 \
    return rounded<Real>(mode, [](Real x, Real y) { return x operation y; }, a, b); \
  }
#define FUSED(suffix, mode, name, Real)                                                            \
  Real executor_##name##_##suffix(Real a, Real b, Real c) {                                        \
    return rounded<Real>(mode, [](Real x, Real y, Real z) { return std::fma(x, y, z); }, a, b, c); \
  }
#define ARITHMETIC(letter, Real)                       \
  IN_EACH_MODE(OF_TWO, letter##add, Real, +)           \
  IN_EACH_MODE(OF_TWO, letter##sub, Real, -)           \
  IN_EACH_MODE(OF_TWO, letter##mul, Real, *)           \
  IN_EACH_MODE(OF_TWO, letter##div, Real, /)           \
  IN_EACH_MODE(OF_ONE, letter##rcp, Real, Real, 1 / x) \
  IN_EACH_MODE(OF_ONE, letter##sqrt, Real, Real, std::sqrt(x))
#define TO_INTEGER(name, Integer, Real)                                                  \
  Integer executor_##name##_rn(Real x) { return saturated<Integer>(std::nearbyint(x)); } \
  Integer executor_##name##_rz(Real x) { return saturated<Integer>(std::trunc(x)); }     \
  Integer executor_##name##_ru(Real x) { return saturated<Integer>(std::ceil(x)); }      \
  Integer executor_##name##_rd(Real x) { return saturated<Integer>(std::floor(x)); }
#define CONVERSIONS(name, Integer)                      \
  TO_INTEGER(float2##name, Integer, float)              \
  TO_INTEGER(double2##name, Integer, double)            \
  IN_EACH_MODE(OF_ONE, name##2float, float, Integer, x) \
  IN_EACH_MODE(OF_ONE, name##2double, double, Integer, x)

namespace executor {
extern "C" {

ARITHMETIC(f, float)
ARITHMETIC(d, double)
IN_EACH_MODE(FUSED, fmaf, float)
IN_EACH_MODE(FUSED, fmaf_ieee, float)
IN_EACH_MODE(FUSED, fma, double)
IN_EACH_MODE(OF_ONE, double2float, float, double, x)
CONVERSIONS(int, I32)
CONVERSIONS(uint, U32)
CONVERSIONS(ll, I64)
CONVERSIONS(ull, U64)

I32 executor_float_as_int(float x) { return std::bit_cast<I32>(x); }
U32 executor_float_as_uint(float x) { return std::bit_cast<U32>(x); }
float executor_int_as_float(I32 x) { return std::bit_cast<float>(x); }
float executor_uint_as_float(U32 x) { return std::bit_cast<float>(x); }
U64 executor_double_as_longlong(double x) { return std::bit_cast<U64>(x); }
double executor_longlong_as_double(U64 x) { return std::bit_cast<double>(x); }
U32 executor_double2hiint(double x) { return std::bit_cast<U64>(x) >> 32; }
U32 executor_double2loint(double x) { return std::bit_cast<U64>(x); }
double executor_hiloint2double(U32 hi, U32 lo) { return std::bit_cast<double>(U64{hi} << 32 | lo); }

I32 executor_abs(I32 x) { return std::abs(x); }
I64 executor_llabs(I64 x) { return std::abs(x); }
U32 executor_brev(U32 x) { return reversed(x); }
U64 executor_brevll(U64 x) { return reversed(x); }
I32 executor_clz(U32 x) { return std::countl_zero(x); }
I32 executor_clzll(U64 x) { return std::countl_zero(x); }
I32 executor_ffs(U32 x) { return x == 0 ? 0 : std::countr_zero(x) + 1; }
I32 executor_ffsll(U64 x) { return x == 0 ? 0 : std::countr_zero(x) + 1; }
I32 executor_popc(U32 x) { return std::popcount(x); }
I32 executor_popcll(U64 x) { return std::popcount(x); }
I32 executor_hadd(I32 x, I32 y) { return (I64{x} + y) >> 1; }
I32 executor_rhadd(I32 x, I32 y) { return (I64{x} + y + 1) >> 1; }
U32 executor_uhadd(U32 x, U32 y) { return (U64{x} + y) >> 1; }
U32 executor_urhadd(U32 x, U32 y) { return (U64{x} + y + 1) >> 1; }
I32 executor_mul24(I32 x, I32 y) { return I64{x << 8 >> 8} * (y << 8 >> 8); }
U32 executor_umul24(U32 x, U32 y) { return (x & 0xffffff) * (y & 0xffffff); }
I32 executor_mulhi(I32 x, I32 y) { return I64{x} * y >> 32; }
U32 executor_umulhi(U32 x, U32 y) { return U64{x} * y >> 32; }
I64 executor_mul64hi(I64 x, I64 y) { return __int128_t{x} * y >> 64; }
U64 executor_umul64hi(U64 x, U64 y) { return __uint128_t{x} * y >> 64; }
U32 executor_sad(I32 x, I32 y, U32 z) { return std::abs(I64{x} - y) + z; }
U32 executor_usad(U32 x, U32 y, U32 z) { return std::abs(I64{x} - y) + z; }

U32 executor_byte_perm(U32 x, U32 y, U32 selectors) {
  U32 result = 0;
  for (int i = 0; i < 4; ++i)
    result |= ((U64{y} << 32 | x) >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

}  // extern "C"
}  // namespace executor

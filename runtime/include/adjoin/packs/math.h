// <cmath> for whole vectors. With glibc on x86-64 it is libmvec, which `-lm` links and which is
// accurate to 4 units in the last place. Elsewhere each lane calls the ordinary function.
#pragma once

#include <adjoin/packs/pack.h>

#include <cmath>

#if defined(ADJOIN_DETAIL_PACKS) && defined(__x86_64__) && defined(__GLIBC__) && \
    !defined(ADJOIN_NO_LIBMVEC)
#if __GLIBC_PREREQ(2, 35)
#define ADJOIN_DETAIL_LIBMVEC
#endif
#endif

// Each entry has an argument on which its function is quick, for the lanes that are not in use.
// clang-format off
#define ADJOIN_DETAIL_UNARY_MATH(X)                                                           \
  X(exp, 0) X(exp2, 0) X(expm1, 0) X(log, 1) X(log2, 1) X(log10, 1) X(log1p, 0) X(cbrt, 1)    \
  X(sin, 0) X(cos, 0) X(tan, 0) X(asin, 0) X(acos, 0) X(atan, 0) X(sinh, 0) X(cosh, 0)        \
  X(tanh, 0) X(asinh, 0) X(acosh, 2) X(atanh, 0) X(erf, 0) X(erfc, 0)
// clang-format on
#define ADJOIN_DETAIL_BINARY_MATH(X) X(pow, 1) X(atan2, 1) X(hypot, 1)

ADJOIN_DETAIL_BEGIN_ACCESSES
namespace adjoin::detail::packs {

/// Whether libmvec takes these vectors. For two lanes it gains little, and is slow on rare values.
template <class T, int N>
inline constexpr bool has_library =
#ifdef ADJOIN_DETAIL_LIBMVEC
    N >= 4;
#else
    false;
#endif

namespace library {

#define ADJOIN_DETAIL_DECLARE(name, T, N, symbol, ...) \
  __attribute__((const)) Vector<T, N> name(__VA_ARGS__) noexcept __asm__(symbol);
#define ADJOIN_DETAIL_ONE(name, T, N, isa, suffix) \
  ADJOIN_DETAIL_DECLARE(name, T, N, "_ZGV" isa "N" #N "v_" #name suffix, Vector<T, N>)
#define ADJOIN_DETAIL_TWO(name, T, N, isa, suffix)                                      \
  ADJOIN_DETAIL_DECLARE(name, T, N, "_ZGV" isa "N" #N "vv_" #name suffix, Vector<T, N>, \
                        Vector<T, N>)
#if !defined(ADJOIN_DETAIL_LIBMVEC)
#define ADJOIN_DETAIL_WIDTHS(X, name) void name();
#elif ADJOIN_DETAIL_PACK_BYTES == 64
#define ADJOIN_DETAIL_WIDTHS(X, name) \
  X(name, double, 8, "e", "") X(name, float, 16, "e", "f") X(name, float, 8, "d", "f")
#elif ADJOIN_DETAIL_PACK_BYTES == 32
#define ADJOIN_DETAIL_WIDTHS(X, name) \
  X(name, double, 4, "d", "") X(name, float, 8, "d", "f") X(name, float, 4, "b", "f")
#else
#define ADJOIN_DETAIL_WIDTHS(X, name) X(name, float, 4, "b", "f")
#endif
#define ADJOIN_DETAIL_UNARY(name, idle) ADJOIN_DETAIL_WIDTHS(ADJOIN_DETAIL_ONE, name)
#define ADJOIN_DETAIL_BINARY(name, idle) ADJOIN_DETAIL_WIDTHS(ADJOIN_DETAIL_TWO, name)
ADJOIN_DETAIL_UNARY_MATH(ADJOIN_DETAIL_UNARY)
ADJOIN_DETAIL_BINARY_MATH(ADJOIN_DETAIL_BINARY)
#undef ADJOIN_DETAIL_BINARY
#undef ADJOIN_DETAIL_UNARY
#undef ADJOIN_DETAIL_WIDTHS
#undef ADJOIN_DETAIL_TWO
#undef ADJOIN_DETAIL_ONE
#undef ADJOIN_DETAIL_DECLARE

}  // namespace library

/// Applies `function` in the chosen lanes, one by one. The others are zero.
template <class T, int N, class Function, class... More>
ADJOIN_DETAIL_PACK BasicPack<T, N> lane_by_lane(unsigned bits, const Function& function,
                                                const BasicPack<T, N>& first, const More&... more) {
  if constexpr (N == 1) {
    return function(first.vector, more.vector...);
  } else {
    Vector<T, N> result{};
    ADJOIN_DETAIL_EACH_LANE
    for (int lane = 0; lane < N; ++lane)
      if ((bits >> lane & 1) != 0) result[lane] = function(first[lane], more[lane]...);
    return BasicPack<T, N>::of(result);
  }
}

/// A compiler must otherwise test each lane, to set `errno`.
template <class T, int N>
ADJOIN_DETAIL_PACK BasicPack<T, N> square_root([[maybe_unused]] unsigned bits,
                                               const BasicPack<T, N>& x) {
  [[maybe_unused]] constexpr bool is_double = std::is_same_v<T, double>;
  [[maybe_unused]] constexpr std::size_t bytes = sizeof x;
#if ADJOIN_DETAIL_PACK_BYTES == 64
  if constexpr (bytes == 64 && is_double) return x.of(_mm512_maskz_sqrt_pd(0xff, x.vector));
  if constexpr (bytes == 64 && !is_double) return x.of(_mm512_maskz_sqrt_ps(0xffff, x.vector));
#endif
#if ADJOIN_DETAIL_PACK_BYTES >= 32
  if constexpr (bytes == 32 && is_double) return x.of(_mm256_sqrt_pd(x.vector));
  if constexpr (bytes == 32 && !is_double) return x.of(_mm256_sqrt_ps(x.vector));
#endif
  return packs::lane_by_lane(bits, [](T each) { return std::sqrt(each); }, x);
}

template <class T, int N>
ADJOIN_DETAIL_PACK BasicPack<T, N> with_sign(const BasicPack<T, N>& size,
                                             const BasicPack<T, N>& sign) {
  if constexpr (N == 1) {
    return std::copysign(size.vector, sign.vector);
  } else {
    using Bits = Vector<IntegerLike<T>, N>;
    const auto top = (Bits)BasicPack<T, N>(T{-0.0}).vector;
    return size.of((Vector<T, N>)(((Bits)size.vector & ~top) | ((Bits)sign.vector & top)));
  }
}

}  // namespace adjoin::detail::packs
ADJOIN_DETAIL_END_ACCESSES

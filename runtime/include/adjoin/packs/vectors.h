// The processor's vectors, and the few operations on them that GCC's vector extensions lack.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

// With one lane all is plain C++, which is how Adjoin reads its own output.
#if defined(__GNUC__) && !defined(__ADJOIN__) && !defined(__CUDACC__) && !defined(ADJOIN_NO_PACKS)
#define ADJOIN_DETAIL_PACKS
#endif

#if !defined(ADJOIN_DETAIL_PACKS)
#define ADJOIN_DETAIL_PACK_BYTES 0
#elif defined(__AVX512F__) && defined(__AVX512DQ__)
#define ADJOIN_DETAIL_PACK_BYTES 64
#include <immintrin.h>
#elif defined(__AVX2__)
#define ADJOIN_DETAIL_PACK_BYTES 32
#include <immintrin.h>
#else
#define ADJOIN_DETAIL_PACK_BYTES 16
#endif

// Sources for different processors may share a program, but must not share a function.
#if ADJOIN_DETAIL_PACK_BYTES == 64
#define ADJOIN_DETAIL_PACK_ABI __attribute__((abi_tag("packs64")))
#elif ADJOIN_DETAIL_PACK_BYTES == 32
#define ADJOIN_DETAIL_PACK_ABI __attribute__((abi_tag("packs32")))
#else
#define ADJOIN_DETAIL_PACK_ABI
#endif

#if defined(ADJOIN_DETAIL_PACKS) && defined(__OPTIMIZE__)
#define ADJOIN_DETAIL_PACK __attribute__((always_inline)) inline
#ifdef __clang__
#define ADJOIN_DETAIL_PACK_LOOP __attribute__((always_inline, flatten)) inline
#else  // GCC flattens no function that it must inline, and inlines one that has one caller.
#define ADJOIN_DETAIL_PACK_LOOP __attribute__((flatten)) ADJOIN_DETAIL_PACK_ABI inline
#endif
#define ADJOIN_DETAIL_EACH_LANE _Pragma("GCC unroll 16")
#else
#define ADJOIN_DETAIL_PACK ADJOIN_DETAIL_PACK_ABI inline
#define ADJOIN_DETAIL_PACK_LOOP ADJOIN_DETAIL_PACK_ABI inline
#define ADJOIN_DETAIL_EACH_LANE
#endif

// By default Clang fuses a product and a sum only within one expression, not across operators.
#if defined(ADJOIN_DETAIL_PACKS) && defined(__clang__)
#define ADJOIN_DETAIL_MAY_FUSE _Pragma("clang fp contract(fast)")
#else
#define ADJOIN_DETAIL_MAY_FUSE
#endif

// GCC warns of a whole vector's access to a short array, on paths that never run.
#if defined(__GNUC__) && !defined(__clang__)
#define ADJOIN_DETAIL_BEGIN_ACCESSES                                                  \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Warray-bounds\"") \
      _Pragma("GCC diagnostic ignored \"-Wstringop-overflow\"")                       \
          _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"")                 \
              _Pragma("GCC diagnostic ignored \"-Wuninitialized\"")
#define ADJOIN_DETAIL_END_ACCESSES _Pragma("GCC diagnostic pop")
#else
#define ADJOIN_DETAIL_BEGIN_ACCESSES
#define ADJOIN_DETAIL_END_ACCESSES
#endif

ADJOIN_DETAIL_BEGIN_ACCESSES
namespace adjoin::detail::packs {

template <class T>
inline constexpr int width =
    ADJOIN_DETAIL_PACK_BYTES == 0 ? 1 : ADJOIN_DETAIL_PACK_BYTES / static_cast<int>(sizeof(T));

template <class T, int N>
struct VectorOf {
#ifdef ADJOIN_DETAIL_PACKS
  typedef T Type __attribute__((vector_size(N * sizeof(T))));
  typedef Type Unaligned __attribute__((aligned(alignof(T))));
#endif
};
template <class T>
struct VectorOf<T, 1> {
  using Type = T;
  using Unaligned = T;
};
template <class T, int N>
using Vector = typename VectorOf<T, N>::Type;

template <class T>
using IntegerLike = std::conditional_t<sizeof(T) == 8, long long, int>;

template <int N>
inline constexpr unsigned all_bits = (1U << N) - 1;

/// Whether the compiler can tell that all `N` bits are set.
template <int N>
ADJOIN_DETAIL_PACK bool is_surely_full([[maybe_unused]] unsigned bits) {
#ifdef ADJOIN_DETAIL_PACKS
  return __builtin_constant_p(bits) && bits == all_bits<N>;
#else
  return false;
#endif
}

/// A bit for each lane of a comparison's result.
template <int N, class Truths>
ADJOIN_DETAIL_PACK unsigned bits_of(Truths truths) {
  [[maybe_unused]] constexpr std::size_t bytes = sizeof truths, each = bytes / N;
  if constexpr (N == 1) return truths ? 1 : 0;
#if ADJOIN_DETAIL_PACK_BYTES == 64
  else if constexpr (bytes == 64 && each == 8)
    return _mm512_movepi64_mask(reinterpret_cast<__m512i>(truths));
  else if constexpr (bytes == 64)
    return _mm512_movepi32_mask(reinterpret_cast<__m512i>(truths));
#endif
#if ADJOIN_DETAIL_PACK_BYTES >= 32
  else if constexpr (bytes == 32 && each == 8)
    return static_cast<unsigned>(_mm256_movemask_pd(reinterpret_cast<__m256d>(truths)));
  else if constexpr (bytes == 32)
    return static_cast<unsigned>(_mm256_movemask_ps(reinterpret_cast<__m256>(truths)));
#endif
  else {
    unsigned bits = 0;
    ADJOIN_DETAIL_EACH_LANE
    for (int lane = 0; lane < N; ++lane) bits |= static_cast<unsigned>(truths[lane]) & 1U << lane;
    return bits;
  }
}

/// The opposite, for lanes as wide as a `T`.
template <class T, int N>
ADJOIN_DETAIL_PACK auto truths_of(unsigned bits) {
  using Integer = IntegerLike<T>;
  Vector<Integer, N> own{};
  ADJOIN_DETAIL_EACH_LANE
  for (int lane = 0; lane < N; ++lane) own[lane] = Integer{1} << lane;
  return (own & static_cast<Integer>(bits)) == own;
}

template <class T, int N>
ADJOIN_DETAIL_PACK Vector<T, N> blend(unsigned bits, Vector<T, N> set, Vector<T, N> clear) {
  if constexpr (N == 1) {
    return bits != 0 ? set : clear;
  } else {
    if (is_surely_full<N>(bits)) return set;
#if ADJOIN_DETAIL_PACK_BYTES == 64
    if constexpr (std::is_same_v<T, double>)
      return _mm512_mask_blend_pd(static_cast<__mmask8>(bits), clear, set);
    if constexpr (std::is_same_v<T, float> && N == 16)
      return _mm512_mask_blend_ps(static_cast<__mmask16>(bits), clear, set);
#endif
    return truths_of<T, N>(bits) ? set : clear;
  }
}

/// Reads only the chosen lanes. The others are zero.
template <int N, class T>
ADJOIN_DETAIL_PACK Vector<T, N> load(const T* from, unsigned bits) {
  using Result = Vector<T, N>;
  if constexpr (N == 1) {
    return *from;
  } else {
    [[maybe_unused]] constexpr std::size_t bytes = sizeof(Result);
    if (bytes == 64 ? is_surely_full<N>(bits) : bits == all_bits<N>)
      return *reinterpret_cast<const typename VectorOf<T, N>::Unaligned*>(from);
#if ADJOIN_DETAIL_PACK_BYTES == 64
    if constexpr (bytes == 64 && N == 8)
      return reinterpret_cast<Result>(_mm512_maskz_loadu_pd(static_cast<__mmask8>(bits), from));
    if constexpr (bytes == 64 && N == 16)
      return reinterpret_cast<Result>(_mm512_maskz_loadu_ps(static_cast<__mmask16>(bits), from));
#endif
#if ADJOIN_DETAIL_PACK_BYTES >= 32
    if constexpr (bytes == 32)
      return reinterpret_cast<Result>(_mm256_maskload_ps(
          reinterpret_cast<const float*>(from), reinterpret_cast<__m256i>(truths_of<T, N>(bits))));
#endif
    Result result{};
    ADJOIN_DETAIL_EACH_LANE
    for (int lane = 0; lane < N; ++lane)
      if ((bits >> lane & 1) != 0) result[lane] = from[lane];
    return result;
  }
}

template <int N, class T>
ADJOIN_DETAIL_PACK void store(T* to, unsigned bits, Vector<T, N> value) {
  if constexpr (N == 1) {
    *to = value;
  } else {
    constexpr std::size_t bytes = sizeof value;
    if (bytes == 64 ? is_surely_full<N>(bits) : bits == all_bits<N>) {
      *reinterpret_cast<typename VectorOf<T, N>::Unaligned*>(to) = value;
#if ADJOIN_DETAIL_PACK_BYTES == 64
    } else if constexpr (bytes == 64 && N == 8) {
      _mm512_mask_storeu_pd(to, static_cast<__mmask8>(bits), reinterpret_cast<__m512d>(value));
    } else if constexpr (bytes == 64) {
      _mm512_mask_storeu_ps(to, static_cast<__mmask16>(bits), reinterpret_cast<__m512>(value));
#endif
    } else {  // AVX2's masked stores are slower than this on AMD's processors.
      ADJOIN_DETAIL_EACH_LANE
      for (int lane = 0; lane < N; ++lane)
        if ((bits >> lane & 1) != 0) to[lane] = value[lane];
    }
  }
}

/// Lane `i` of the result is number `Source::of(i)` of `a` followed by `b`.
template <class Source, class V, int... Lanes>
ADJOIN_DETAIL_PACK auto shuffle(V a, V b, std::integer_sequence<int, Lanes...> /*lanes*/) {
#if defined(__clang__) || __GNUC__ >= 12
  return __builtin_shufflevector(a, b, Source::of(Lanes)...);
#else
  using T = std::decay_t<decltype(a[0])>;
  constexpr int n = sizeof a / sizeof(T);
  return Vector<T, sizeof...(Lanes)>{(Source::of(Lanes) < n ? a : b)[Source::of(Lanes) % n]...};
#endif
}

template <int Start>
struct From {
  static constexpr int of(int lane) { return Start + lane; }
};

/// `Count` adjacent lanes of `a` followed by `b`.
template <int Start, int Count, class V>
ADJOIN_DETAIL_PACK auto window(V a, V b) {
  return packs::shuffle<From<Start>>(a, b, std::make_integer_sequence<int, Count>());
}

template <class T, int N>
ADJOIN_DETAIL_PACK T sum(Vector<T, N> value) {
  if constexpr (N == 1)
    return value;
  else if constexpr (N == 2)
    return value[0] + value[1];
  else
    return packs::sum<T, N / 2>(window<0, N / 2>(value, value) +
                                window<N / 2, N / 2>(value, value));
}

}  // namespace adjoin::detail::packs
ADJOIN_DETAIL_END_ACCESSES

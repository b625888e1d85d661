// The derivatives of one value along several directions, and the arithmetic on them.
#pragma once

#include <adjoin/arithmetic.h>
#include <adjoin/simd.h>

#include <cstddef>
#include <type_traits>

namespace adjoin {

/// `W` shadows of one `T`, laid out as `T[W]`. Like an array, it starts uninitialised without `{}`.
template <class T, int W>
struct Lanes {
  static_assert(W > 0, "a width is at least 1");
  T lanes[W];

  static constexpr int size() { return W; }
  constexpr T& operator[](std::size_t lane) { return lanes[lane]; }
  constexpr const T& operator[](std::size_t lane) const { return lanes[lane]; }
  constexpr T* data() { return lanes; }
  constexpr const T* data() const { return lanes; }
  constexpr T* begin() { return lanes; }
  constexpr const T* begin() const { return lanes; }
  constexpr T* end() { return lanes + W; }
  constexpr const T* end() const { return lanes + W; }
};

namespace detail {

/// How many levels of `Lanes` a type has.
template <class T>
inline constexpr int lane_depth = 0;
template <class T, int W>
inline constexpr int lane_depth<Lanes<T, W>> = 1 + lane_depth<T>;

/// The operand with more levels. The other one is shared by its outer lanes.
template <class A, class B>
using Wider = std::enable_if_t<(lane_depth<A> + lane_depth<B> > 0),
                               std::conditional_t<(lane_depth<A> < lane_depth<B>), B, A>>;

template <class Whole, class T>
constexpr const auto& lane_of(const T& operand, [[maybe_unused]] int lane) {
  if constexpr (lane_depth<T> == lane_depth<Whole>)
    return operand[lane];
  else
    return operand;
}

#ifdef ADJOIN_DETAIL_SIMD
/// Holds if lanes of `T` fit vector registers, and arithmetic between `T` and `S` is done in `T`.
template <class T, class S>
using IfVectorized =
    std::enable_if_t<simd::is_element<T> &&
                         (std::is_integral_v<S> || (simd::is_element<S> && sizeof(S) <= sizeof(T))),
                     int>;

template <class Operation, class T, int W, class... Operands>
ADJOIN_DETAIL_INLINE Lanes<T, W> vectorized(Operands... operands) {
  Lanes<T, W> result;
  simd::transform<Operation, W>(result.lanes, operands...);
  return result;
}
#endif

}  // namespace detail

#define ADJOIN_DETAIL_LANEWISE(name, expression)               \
  template <class A, class B, class R = detail::Wider<A, B>>   \
  ADJOIN_DETAIL_INLINE R name(const A& left, const B& right) { \
    constexpr int width = R::size();                           \
    R result;                                                  \
    ADJOIN_DETAIL_UNROLL                                       \
    for (int lane = 0; lane < width; ++lane) {                 \
      const auto& a = detail::lane_of<R>(left, lane);          \
      const auto& b = detail::lane_of<R>(right, lane);         \
      result[lane] = (expression);                             \
    }                                                          \
    return result;                                             \
  }
ADJOIN_DETAIL_LANEWISE(operator+, a + b)
ADJOIN_DETAIL_LANEWISE(operator-, a - b)
ADJOIN_DETAIL_LANEWISE(operator*, a* b)
ADJOIN_DETAIL_LANEWISE(operator/, a / b)
ADJOIN_DETAIL_LANEWISE(strong_multiply, strong_multiply(a, b))
ADJOIN_DETAIL_LANEWISE(strong_divide, strong_divide(a, b))
#undef ADJOIN_DETAIL_LANEWISE

#ifdef ADJOIN_DETAIL_SIMD
// Overload resolution prefers these for the innermost level.
#define ADJOIN_DETAIL_VECTORIZED(name, Operation)                                         \
  template <class T, int W, detail::IfVectorized<T, T> = 0>                               \
  ADJOIN_DETAIL_INLINE Lanes<T, W> name(const Lanes<T, W>& a, const Lanes<T, W>& b) {     \
    return detail::vectorized<detail::simd::Operation, T, W>(a.lanes, b.lanes);           \
  }                                                                                       \
  template <class T, int W, class S, detail::IfVectorized<T, S> = 0>                      \
  ADJOIN_DETAIL_INLINE Lanes<T, W> name(const Lanes<T, W>& a, const S& b) {               \
    return detail::vectorized<detail::simd::Operation, T, W>(a.lanes, static_cast<T>(b)); \
  }                                                                                       \
  template <class T, int W, class S, detail::IfVectorized<T, S> = 0>                      \
  ADJOIN_DETAIL_INLINE Lanes<T, W> name(const S& a, const Lanes<T, W>& b) {               \
    return detail::vectorized<detail::simd::Operation, T, W>(static_cast<T>(a), b.lanes); \
  }
ADJOIN_DETAIL_VECTORIZED(operator+, Add)
ADJOIN_DETAIL_VECTORIZED(operator-, Subtract)
ADJOIN_DETAIL_VECTORIZED(operator*, Multiply)
ADJOIN_DETAIL_VECTORIZED(operator/, Divide)
ADJOIN_DETAIL_VECTORIZED(strong_multiply, StrongMultiply)
ADJOIN_DETAIL_VECTORIZED(strong_divide, StrongDivide)
#undef ADJOIN_DETAIL_VECTORIZED
#endif

template <class T, int W>
ADJOIN_DETAIL_INLINE Lanes<T, W> operator-(const Lanes<T, W>& a) {
  Lanes<T, W> result;
#ifdef ADJOIN_DETAIL_SIMD
  if constexpr (detail::simd::is_element<T>) {
    detail::simd::transform<detail::simd::Negate, W>(result.lanes, a.lanes);
    return result;
  }
#endif
  ADJOIN_DETAIL_UNROLL
  for (int lane = 0; lane < W; ++lane) result[lane] = -a[lane];
  return result;
}

template <class T, int W, class B>
ADJOIN_DETAIL_INLINE Lanes<T, W>& operator+=(Lanes<T, W>& a, const B& b) {
  return a = a + b;
}
template <class T, int W, class B>
ADJOIN_DETAIL_INLINE Lanes<T, W>& operator-=(Lanes<T, W>& a, const B& b) {
  return a = a - b;
}
template <class T, int W, class B>
ADJOIN_DETAIL_INLINE Lanes<T, W>& operator*=(Lanes<T, W>& a, const B& b) {
  return a = a * b;
}
template <class T, int W, class B>
ADJOIN_DETAIL_INLINE Lanes<T, W>& operator/=(Lanes<T, W>& a, const B& b) {
  return a = a / b;
}

/// `value` in each of `W` lanes, which come below its `Level` outermost levels.
template <int W, int Level = 0, class T>
ADJOIN_DETAIL_INLINE auto broadcast(const T& value) {
  if constexpr (Level == 0) {
    Lanes<T, W> result;
#ifdef ADJOIN_DETAIL_SIMD
    if constexpr (detail::simd::is_element<T>) {
      detail::simd::transform<detail::simd::Copy, W>(result.lanes, value);
      return result;
    }
#endif
    ADJOIN_DETAIL_UNROLL
    for (int lane = 0; lane < W; ++lane) result[lane] = value;
    return result;
  } else {
    constexpr int width = T::size();
    Lanes<decltype(adjoin::broadcast<W, Level - 1>(value[0])), width> result;
    ADJOIN_DETAIL_UNROLL
    for (int lane = 0; lane < width; ++lane)
      result[lane] = adjoin::broadcast<W, Level - 1>(value[lane]);
    return result;
  }
}

/// The sum over one level of lanes, counted from the outermost.
template <int Level = 0, class T, int W>
ADJOIN_DETAIL_INLINE auto sum_lanes(const Lanes<T, W>& value) {
  if constexpr (Level == 0) {
#ifdef ADJOIN_DETAIL_SIMD
    if constexpr (detail::simd::is_element<T>) return detail::simd::sum<W>(value.lanes);
#endif
    T sum = value[0];
    ADJOIN_DETAIL_UNROLL
    for (int lane = 1; lane < W; ++lane) sum += value[lane];
    return sum;
  } else {
    Lanes<decltype(adjoin::sum_lanes<Level - 1>(value[0])), W> result;
    ADJOIN_DETAIL_UNROLL
    for (int lane = 0; lane < W; ++lane) result[lane] = adjoin::sum_lanes<Level - 1>(value[lane]);
    return result;
  }
}

/// `value` with each number converted to `Real`.
template <class Real, class T>
ADJOIN_DETAIL_INLINE auto lanes_cast(const T& value) {
  if constexpr (detail::lane_depth<T> == 0) {
    return static_cast<Real>(value);
  } else {
    constexpr int width = T::size();
    Lanes<decltype(adjoin::lanes_cast<Real>(value[0])), width> result;
    ADJOIN_DETAIL_UNROLL
    for (int lane = 0; lane < width; ++lane) result[lane] = adjoin::lanes_cast<Real>(value[lane]);
    return result;
  }
}

}  // namespace adjoin

// The derivatives of one value along several directions, and the arithmetic on them.
#pragma once

#include <adjoin/arithmetic.h>
#include <adjoin/host_device.h>
#include <adjoin/simd.h>

#include <cstddef>
#include <type_traits>

namespace adjoin {

/// `Width` shadows of one `T`, laid out as `T[Width]`. Like an array, it starts uninitialised
/// without `{}`.
template <class T, int Width>
struct Lanes {
  static_assert(Width > 0, "a width is at least 1");
  T lanes[Width];

  ADJOIN_DETAIL_HOST_DEVICE static constexpr int size() { return Width; }
  ADJOIN_DETAIL_HOST_DEVICE constexpr T& operator[](std::size_t lane) { return lanes[lane]; }
  ADJOIN_DETAIL_HOST_DEVICE constexpr const T& operator[](std::size_t lane) const {
    return lanes[lane];
  }
  ADJOIN_DETAIL_HOST_DEVICE constexpr T* data() { return lanes; }
  ADJOIN_DETAIL_HOST_DEVICE constexpr const T* data() const { return lanes; }
  ADJOIN_DETAIL_HOST_DEVICE constexpr T* begin() { return lanes; }
  ADJOIN_DETAIL_HOST_DEVICE constexpr const T* begin() const { return lanes; }
  ADJOIN_DETAIL_HOST_DEVICE constexpr T* end() { return lanes + Width; }
  ADJOIN_DETAIL_HOST_DEVICE constexpr const T* end() const { return lanes + Width; }
};

namespace detail {

/// How many levels of `Lanes` a type has.
template <class T>
inline constexpr int lane_depth = 0;
template <class T, int Width>
inline constexpr int lane_depth<Lanes<T, Width>> = 1 + lane_depth<T>;

/// The operand with more levels. The other one is shared by its outer lanes.
template <class Left, class Right>
using Wider =
    std::enable_if_t<(lane_depth<Left> + lane_depth<Right> > 0),
                     std::conditional_t<(lane_depth<Left> < lane_depth<Right>), Right, Left>>;

template <class Whole, class T>
ADJOIN_DETAIL_HOST_DEVICE constexpr const auto& lane_of(const T& operand,
                                                        [[maybe_unused]] int lane) {
  if constexpr (lane_depth<T> == lane_depth<Whole>)
    return operand[lane];
  else
    return operand;
}

#ifdef ADJOIN_DETAIL_SIMD
/// Holds if lanes of `T` fit vector registers, and arithmetic between `T` and `Shared` is done in
/// `T`.
template <class T, class Shared>
using IfVectorized =
    std::enable_if_t<simd::is_element<T> &&
                         (std::is_integral_v<Shared> ||
                          (simd::is_element<Shared> && sizeof(Shared) <= sizeof(T))),
                     int>;

template <class Operation, class T, int Width, class... Operands>
ADJOIN_DETAIL_INLINE Lanes<T, Width> vectorized(Operands... operands) {
  Lanes<T, Width> result;
  simd::transform<Operation, Width>(result.lanes, operands...);
  return result;
}
#endif

}  // namespace detail

#define ADJOIN_DETAIL_LANEWISE(name, expression)                                \
  ADJOIN_DETAIL_ANY_TYPE                                                        \
  template <class Left, class Right, class Result = detail::Wider<Left, Right>> \
  ADJOIN_DETAIL_INLINE Result name(const Left& left, const Right& right) {      \
    constexpr int width = Result::size();                                       \
    Result result;                                                              \
    ADJOIN_DETAIL_UNROLL                                                        \
    for (int lane = 0; lane < width; ++lane) {                                  \
      const auto& a = detail::lane_of<Result>(left, lane);                      \
      const auto& b = detail::lane_of<Result>(right, lane);                     \
      result[lane] = (expression);                                              \
    }                                                                           \
    return result;                                                              \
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
#define ADJOIN_DETAIL_VECTORIZED(name, Operation)                                                 \
  template <class T, int Width, detail::IfVectorized<T, T> = 0>                                   \
  ADJOIN_DETAIL_INLINE Lanes<T, Width> name(const Lanes<T, Width>& a, const Lanes<T, Width>& b) { \
    return detail::vectorized<detail::simd::Operation, T, Width>(a.lanes, b.lanes);               \
  }                                                                                               \
  template <class T, int Width, class Shared, detail::IfVectorized<T, Shared> = 0>                \
  ADJOIN_DETAIL_INLINE Lanes<T, Width> name(const Lanes<T, Width>& a, const Shared& b) {          \
    return detail::vectorized<detail::simd::Operation, T, Width>(a.lanes, static_cast<T>(b));     \
  }                                                                                               \
  template <class T, int Width, class Shared, detail::IfVectorized<T, Shared> = 0>                \
  ADJOIN_DETAIL_INLINE Lanes<T, Width> name(const Shared& a, const Lanes<T, Width>& b) {          \
    return detail::vectorized<detail::simd::Operation, T, Width>(static_cast<T>(a), b.lanes);     \
  }
ADJOIN_DETAIL_VECTORIZED(operator+, Add)
ADJOIN_DETAIL_VECTORIZED(operator-, Subtract)
ADJOIN_DETAIL_VECTORIZED(operator*, Multiply)
ADJOIN_DETAIL_VECTORIZED(operator/, Divide)
ADJOIN_DETAIL_VECTORIZED(strong_multiply, StrongMultiply)
ADJOIN_DETAIL_VECTORIZED(strong_divide, StrongDivide)
#undef ADJOIN_DETAIL_VECTORIZED
#endif

ADJOIN_DETAIL_ANY_TYPE
template <class T, int Width>
ADJOIN_DETAIL_INLINE Lanes<T, Width> operator-(const Lanes<T, Width>& a) {
  Lanes<T, Width> result;
#ifdef ADJOIN_DETAIL_SIMD
  if constexpr (detail::simd::is_element<T>) {
    detail::simd::transform<detail::simd::Negate, Width>(result.lanes, a.lanes);
    return result;
  }
#endif
  ADJOIN_DETAIL_UNROLL
  for (int lane = 0; lane < Width; ++lane) result[lane] = -a[lane];
  return result;
}

template <class T, int Width, class Right>
ADJOIN_DETAIL_INLINE Lanes<T, Width>& operator+=(Lanes<T, Width>& a, const Right& b) {
  return a = a + b;
}
template <class T, int Width, class Right>
ADJOIN_DETAIL_INLINE Lanes<T, Width>& operator-=(Lanes<T, Width>& a, const Right& b) {
  return a = a - b;
}
template <class T, int Width, class Right>
ADJOIN_DETAIL_INLINE Lanes<T, Width>& operator*=(Lanes<T, Width>& a, const Right& b) {
  return a = a * b;
}
template <class T, int Width, class Right>
ADJOIN_DETAIL_INLINE Lanes<T, Width>& operator/=(Lanes<T, Width>& a, const Right& b) {
  return a = a / b;
}

ADJOIN_DETAIL_ANY_TYPE
template <class T, int Width>
ADJOIN_DETAIL_HOST_DEVICE constexpr Lanes<T, Width> stop_gradient(Lanes<T, Width> value) {
  for (T& lane : value) lane = stop_gradient(lane);
  return value;
}

/// `value` in each of `Width` lanes, which come below its `Level` outermost levels.
ADJOIN_DETAIL_ANY_TYPE
template <int Width, int Level = 0, class T>
ADJOIN_DETAIL_INLINE auto broadcast(const T& value) {
  if constexpr (Level == 0) {
    Lanes<T, Width> result;
#ifdef ADJOIN_DETAIL_SIMD
    if constexpr (detail::simd::is_element<T>) {
      detail::simd::transform<detail::simd::Copy, Width>(result.lanes, value);
      return result;
    }
#endif
    ADJOIN_DETAIL_UNROLL
    for (int lane = 0; lane < Width; ++lane) result[lane] = value;
    return result;
  } else {
    constexpr int width = T::size();
    Lanes<decltype(adjoin::broadcast<Width, Level - 1>(value[0])), width> result;
    ADJOIN_DETAIL_UNROLL
    for (int lane = 0; lane < width; ++lane)
      result[lane] = adjoin::broadcast<Width, Level - 1>(value[lane]);
    return result;
  }
}

/// The sum over one level of lanes, counted from the outermost.
ADJOIN_DETAIL_ANY_TYPE
template <int Level = 0, class T, int Width>
ADJOIN_DETAIL_INLINE auto sum_lanes(const Lanes<T, Width>& value) {
  if constexpr (Level == 0) {
#ifdef ADJOIN_DETAIL_SIMD
    if constexpr (detail::simd::is_element<T>) return detail::simd::sum<Width>(value.lanes);
#endif
    T sum = value[0];
    ADJOIN_DETAIL_UNROLL
    for (int lane = 1; lane < Width; ++lane) sum += value[lane];
    return sum;
  } else {
    Lanes<decltype(adjoin::sum_lanes<Level - 1>(value[0])), Width> result;
    ADJOIN_DETAIL_UNROLL
    for (int lane = 0; lane < Width; ++lane)
      result[lane] = adjoin::sum_lanes<Level - 1>(value[lane]);
    return result;
  }
}

/// `value` with each number converted to `Number`.
ADJOIN_DETAIL_ANY_TYPE
template <class Number, class T>
ADJOIN_DETAIL_INLINE auto lanes_cast(const T& value) {
  if constexpr (detail::lane_depth<T> == 0) {
    return static_cast<Number>(value);
  } else {
    constexpr int width = T::size();
    Lanes<decltype(adjoin::lanes_cast<Number>(value[0])), width> result;
    ADJOIN_DETAIL_UNROLL
    for (int lane = 0; lane < width; ++lane) result[lane] = adjoin::lanes_cast<Number>(value[lane]);
    return result;
  }
}

}  // namespace adjoin

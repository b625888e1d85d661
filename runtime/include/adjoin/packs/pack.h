// A number for each of several iterations, and arithmetic on them.
#pragma once

#include <adjoin/packs/vectors.h>

ADJOIN_DETAIL_BEGIN_ACCESSES
namespace adjoin {

template <int N>
class BasicMask;

/// A plain number converts to a pack, and is then the same in every lane.
template <class T, int N>
struct BasicPack {
  using Vector = detail::packs::Vector<T, N>;
  using Number = T;
  Vector vector;

  BasicPack() = default;
  // Subtracting zero, unlike adding it, keeps the sign of a zero.
  ADJOIN_DETAIL_PACK BasicPack(T number) : vector(number - Vector{}) {}
  template <class Other>
  ADJOIN_DETAIL_PACK explicit BasicPack(const BasicPack<Other, N>& other) {
    if constexpr (N == 1)
      vector = static_cast<T>(other.vector);
    else
      vector = __builtin_convertvector(other.vector, Vector);
  }
  ADJOIN_DETAIL_PACK static BasicPack of(Vector vector) {
    BasicPack pack;
    pack.vector = vector;
    return pack;
  }

  ADJOIN_DETAIL_PACK T operator[]([[maybe_unused]] int lane) const {
    if constexpr (N == 1)
      return vector;
    else
      return vector[lane];
  }
  ADJOIN_DETAIL_PACK T sum() const { return detail::packs::sum<T, N>(vector); }
  /// A copy with one lane changed.
  ADJOIN_DETAIL_PACK BasicPack with([[maybe_unused]] int lane, T number) const {
    return of(detail::packs::blend<T, N>(1U << lane, BasicPack(number).vector, vector));
  }

  // Without these, an operator template of the user's would be the better match.
#define ADJOIN_DETAIL_MIXED(symbol)                                              \
  ADJOIN_DETAIL_PACK friend BasicPack operator symbol(const BasicPack& a, T b) { \
    return a symbol BasicPack(b);                                                \
  }                                                                              \
  ADJOIN_DETAIL_PACK friend BasicPack operator symbol(T a, const BasicPack& b) { \
    return BasicPack(a) symbol b;                                                \
  }
  ADJOIN_DETAIL_MIXED(+)
  ADJOIN_DETAIL_MIXED(-)
  ADJOIN_DETAIL_MIXED(*)
  ADJOIN_DETAIL_MIXED(/)
#undef ADJOIN_DETAIL_MIXED

#define ADJOIN_DETAIL_ARITHMETIC(symbol, expression)                                            \
  ADJOIN_DETAIL_PACK friend BasicPack operator symbol(const BasicPack& a, const BasicPack& b) { \
    ADJOIN_DETAIL_MAY_FUSE                                                                      \
    return of(expression);                                                                      \
  }
#define ADJOIN_DETAIL_WRAPPING(symbol) \
  ADJOIN_DETAIL_ARITHMETIC(symbol, (Vector)(a.wrapping() symbol b.wrapping()))
  ADJOIN_DETAIL_WRAPPING(+)
  ADJOIN_DETAIL_WRAPPING(-)
  ADJOIN_DETAIL_WRAPPING(*)
  ADJOIN_DETAIL_ARITHMETIC(/, a.vector / b.vector)
#undef ADJOIN_DETAIL_WRAPPING
#undef ADJOIN_DETAIL_ARITHMETIC
  ADJOIN_DETAIL_PACK BasicPack operator-() const { return of((Vector)-wrapping()); }
  ADJOIN_DETAIL_PACK BasicPack operator~() const { return of(~vector); }

#define ADJOIN_DETAIL_BITWISE(symbol)                                                           \
  ADJOIN_DETAIL_PACK friend BasicPack operator symbol(const BasicPack& a, const BasicPack& b) { \
    return of(a.vector symbol b.vector);                                                        \
  }
  ADJOIN_DETAIL_BITWISE(&)
  ADJOIN_DETAIL_BITWISE(|)
  ADJOIN_DETAIL_BITWISE(^)
#undef ADJOIN_DETAIL_BITWISE

#define ADJOIN_DETAIL_COMPARISON(symbol)                                                           \
  ADJOIN_DETAIL_PACK friend BasicMask<N> operator symbol(const BasicPack& a, const BasicPack& b) { \
    return BasicMask<N>::of(detail::packs::bits_of<N>(a.vector symbol b.vector));                  \
  }
  ADJOIN_DETAIL_COMPARISON(==)
  ADJOIN_DETAIL_COMPARISON(!=)
  ADJOIN_DETAIL_COMPARISON(<)
  ADJOIN_DETAIL_COMPARISON(<=)
  ADJOIN_DETAIL_COMPARISON(>)
  ADJOIN_DETAIL_COMPARISON(>=)
#undef ADJOIN_DETAIL_COMPARISON

  ADJOIN_DETAIL_PACK BasicPack& operator+=(const BasicPack& other) { return *this = *this + other; }
  ADJOIN_DETAIL_PACK BasicPack& operator-=(const BasicPack& other) { return *this = *this - other; }
  ADJOIN_DETAIL_PACK BasicPack& operator*=(const BasicPack& other) { return *this = *this * other; }
  ADJOIN_DETAIL_PACK BasicPack& operator/=(const BasicPack& other) { return *this = *this / other; }
  ADJOIN_DETAIL_PACK BasicPack& operator++() { return *this += 1; }
  ADJOIN_DETAIL_PACK BasicPack& operator--() { return *this -= 1; }

 private:
  /// A lane that is not in use may hold anything, and must not overflow.
  ADJOIN_DETAIL_PACK auto wrapping() const {
    if constexpr (std::is_integral_v<T> && N > 1)
      return (detail::packs::Vector<std::make_unsigned_t<T>, N>)vector;
    else
      return vector;
  }
};

template <class T, int N>
ADJOIN_DETAIL_PACK BasicPack<T, N> strong_multiply(const BasicPack<T, N>& a,
                                                   const BasicPack<T, N>& b) {
  return ((a == 0) | (b == 0)).select(T{0}, a * b);
}

template <class T, int N>
ADJOIN_DETAIL_PACK BasicPack<T, N> strong_divide(const BasicPack<T, N>& a,
                                                 const BasicPack<T, N>& b) {
  return (a == 0).select(T{0}, a / b);
}

namespace detail::packs {

template <class T>
struct NumberOf {
  using Type = T;
};
template <class T, int N>
struct NumberOf<BasicPack<T, N>> {
  using Type = T;
};
/// The pack for `T`, which is a number or a pack already.
template <class T, int N>
using PackFor = BasicPack<typename NumberOf<T>::Type, N>;

}  // namespace detail::packs
}  // namespace adjoin
ADJOIN_DETAIL_END_ACCESSES

#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace adjoin {
namespace detail {

template <class T>
struct ZeroLike;

struct AnyMember {
  template <class T>
  operator T() const;  // NOLINT(google-explicit-constructor)
};

/// How many initialisers an aggregate takes.
template <class T, class = void, class... Members>
inline constexpr int member_count = sizeof...(Members);
template <class T, class... Members>
inline constexpr int
    member_count<T, std::void_t<decltype(T{Members()..., AnyMember()})>, Members...> =
        member_count<T, void, Members..., AnyMember>;

template <class... Members>
void clear_all(Members&... members) {
  (ZeroLike<Members>::clear(members), ...);
}

/// C++17 can list a struct's members only by binding a name to each.
template <class T>
void clear_members(T& object) {
  constexpr int count = member_count<T>;
  static_assert(
      count >= 1 && count <= 16,
      "zero_like cannot list the members of this struct; build its shadow member by member");
#define ADJOIN_DETAIL_CLEAR(number, ...) \
  if constexpr (count == (number)) {     \
    auto& [__VA_ARGS__] = object;        \
    detail::clear_all(__VA_ARGS__);      \
  }
  ADJOIN_DETAIL_CLEAR(1, a)
  ADJOIN_DETAIL_CLEAR(2, a, b)
  ADJOIN_DETAIL_CLEAR(3, a, b, c)
  ADJOIN_DETAIL_CLEAR(4, a, b, c, d)
  ADJOIN_DETAIL_CLEAR(5, a, b, c, d, e)
  ADJOIN_DETAIL_CLEAR(6, a, b, c, d, e, f)
  ADJOIN_DETAIL_CLEAR(7, a, b, c, d, e, f, g)
  ADJOIN_DETAIL_CLEAR(8, a, b, c, d, e, f, g, h)
  ADJOIN_DETAIL_CLEAR(9, a, b, c, d, e, f, g, h, i)
  ADJOIN_DETAIL_CLEAR(10, a, b, c, d, e, f, g, h, i, j)
  ADJOIN_DETAIL_CLEAR(11, a, b, c, d, e, f, g, h, i, j, k)
  ADJOIN_DETAIL_CLEAR(12, a, b, c, d, e, f, g, h, i, j, k, l)
  ADJOIN_DETAIL_CLEAR(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  ADJOIN_DETAIL_CLEAR(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  ADJOIN_DETAIL_CLEAR(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  ADJOIN_DETAIL_CLEAR(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
#undef ADJOIN_DETAIL_CLEAR
}

// Eigen's classes are known by their members, so that this header needs none of Eigen's.
template <class T>
auto numbers_of(T& matrix, int /*best*/)
    -> std::enable_if_t<std::is_same_v<typename T::PlainObject, T>, decltype(matrix.setZero())> {
  return matrix;
}
template <class T, class = typename T::AngleAxisType>
auto numbers_of(T& quaternion, long /*next*/) -> decltype(quaternion.coeffs()) {
  return quaternion.coeffs();
}
template <class T, class = typename T::AffinePart>
auto numbers_of(T& transform, long /*next*/) -> decltype(transform.matrix()) {
  return transform.matrix();
}

template <class T, class = void>
inline constexpr bool is_of_eigen = false;
template <class T>
inline constexpr bool is_of_eigen<T, std::void_t<decltype(numbers_of(std::declval<T&>(), 0))>> =
    true;

template <class T, class = void>
inline constexpr bool is_range = false;
template <class T>
inline constexpr bool is_range<T, std::void_t<typename T::allocator_type, typename T::iterator>> =
    true;

template <class T, class = void>
inline constexpr bool is_valarray = false;
template <class T>
inline constexpr bool is_valarray<T, std::void_t<decltype(std::declval<T>().cshift(0))>> = true;

template <class T>
struct ZeroLike {
  static void clear(T& object) {
    if constexpr (is_of_eigen<T>) {
      detail::numbers_of(object, 0).setZero();
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      std::memset(static_cast<void*>(&object), 0, sizeof object);
    } else if constexpr (is_valarray<T>) {
      object = typename T::value_type();
    } else if constexpr (is_range<T>) {
      for (auto& element : object) ZeroLike<typename T::value_type>::clear(element);
    } else {
      static_assert(std::is_aggregate_v<T>,
                    "zero_like cannot see inside this class; build its shadow member by member");
      detail::clear_members(object);
    }
  }
};

/// A map's keys are part of its shape.
template <class First, class Second>
struct ZeroLike<std::pair<First, Second>> {
  static void clear(std::pair<First, Second>& pair) {
    if constexpr (!std::is_const_v<First>) ZeroLike<First>::clear(pair.first);
    ZeroLike<Second>::clear(pair.second);
  }
};

template <class... Members>
struct ZeroLike<std::tuple<Members...>> {
  static void clear(std::tuple<Members...>& tuple) { std::apply(clear_all<Members...>, tuple); }
};

template <class Value>
struct ZeroLike<std::optional<Value>> {
  static void clear(std::optional<Value>& optional) {
    if (optional) ZeroLike<Value>::clear(*optional);
  }
};

template <class Value>
struct ZeroLike<std::shared_ptr<Value>> {
  static_assert(!std::is_polymorphic_v<Value>,
                "zero_like cannot know this object's class; build its shadow yourself");
  static void clear(std::shared_ptr<Value>& pointer) {
    if (!pointer) return;
    auto shadow = std::make_shared<std::remove_const_t<Value>>(*pointer);
    ZeroLike<std::remove_const_t<Value>>::clear(*shadow);
    pointer = shadow;
  }
};

template <class Character>
struct ZeroLike<std::basic_string<Character>> {
  static void clear(std::basic_string<Character>& /*text*/) {}
};

template <>
struct ZeroLike<std::vector<bool>> {
  static void clear(std::vector<bool>& /*flags*/) {}
};

template <class Element, std::size_t Length>
struct ZeroLike<std::array<Element, Length>> {
  static void clear(std::array<Element, Length>& elements) {
    for (Element& element : elements) ZeroLike<Element>::clear(element);
  }
};

}  // namespace detail

/// A shadow for `primal`: zeros, in its shape. Pointers in it are null.
template <class T>
T zero_like(T primal) {
  detail::ZeroLike<T>::clear(primal);
  return primal;
}

}  // namespace adjoin

#pragma once

#include <array>
#include <cstring>
#include <type_traits>
#include <vector>

namespace adjoin {
namespace detail {

template <class T>
struct ZeroLike {
  static_assert(std::is_trivially_copyable_v<T>,
                "zero_like cannot see inside this class; build its shadow member by member");
  static void clear(T& object) { std::memset(static_cast<void*>(&object), 0, sizeof object); }
};

template <class Element, class Allocator>
struct ZeroLike<std::vector<Element, Allocator>> {
  static void clear(std::vector<Element, Allocator>& elements) {
    for (Element& element : elements) ZeroLike<Element>::clear(element);
  }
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

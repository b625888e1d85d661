// The members of std::vector, in terms of the few that are operations of the IR: data, size,
// capacity, reserve, swap and set_vector_size. Each function takes the vector and then exactly the
// parameters of the member that it stands for, without an allocator.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include "intrinsics.h"

namespace adjoin::detail::vector_model {

template <class V>
using Element = typename V::value_type;
template <class V>
using Position = typename V::const_iterator;
template <class Iterator>
using IfIterator = typename std::iterator_traits<Iterator>::iterator_category;

/// Whether a blank `T` is what its constructor makes. complex_model.h adds to this.
template <class T>
inline constexpr bool starts_blank = std::is_trivially_default_constructible_v<T>;

/// Keeps the first elements, and leaves new ones blank: zeros, null pointers and empty vectors.
template <class V>
void set_vector_size(V& /*v*/, std::size_t /*size*/) {}

template <class V>
auto element(V& v, std::size_t i) -> decltype(v[i]) {
  return v.data()[i];
}

template <class V>
auto at(V& v, std::size_t i) -> decltype(v[i]) {
  if (i >= v.size()) adjoin::throw_out_of_range(i, v.size());
  return v.data()[i];
}

template <class V>
auto front(V& v) -> decltype(v.front()) {
  return v.data()[0];
}
template <class V>
auto back(V& v) -> decltype(v.back()) {
  return v.data()[v.size() - 1];
}
template <class V>
bool empty(V& v) {
  return v.size() == 0;
}

template <class V>
auto begin(V& v) -> decltype(v.begin()) {
  return decltype(v.begin())(v.data());
}
template <class V>
auto end(V& v) -> decltype(v.end()) {
  return decltype(v.end())(v.data() + v.size());
}
template <class V>
Position<V> cbegin(V& v) {
  return v.begin();
}
template <class V>
Position<V> cend(V& v) {
  return v.end();
}
template <class V>
auto rbegin(V& v) -> decltype(v.rbegin()) {
  return decltype(v.rbegin())(v.end());
}
template <class V>
auto rend(V& v) -> decltype(v.rend()) {
  return decltype(v.rend())(v.begin());
}
template <class V>
auto crbegin(V& v) -> decltype(v.crbegin()) {
  return v.rbegin();
}
template <class V>
auto crend(V& v) -> decltype(v.crend()) {
  return v.rend();
}

/// Like `set_vector_size`, after destroying the elements that go.
template <class V>
void set_size(V& v, std::size_t size) {
  if (!cleans_itself<Element<V>>())
    for (std::size_t i = size; i < v.size(); ++i) std::destroy_at(v.data() + i);
  set_vector_size(v, size);
}

template <class V>
void clear(V& v) {
  vector_model::set_size(v, 0);
}
template <class V>
void destroy(V& v) {
  vector_model::set_size(v, 0);
  v.reserve(0);  // This frees the buffer of such a vector.
}
template <class V>
void pop_back(V& v) {
  vector_model::set_size(v, v.size() - 1);
}
template <class V>
void shrink_to_fit(V& /*v*/) {}

// Arguments are copied before the vector grows, as they may be its own elements.
template <class V, class... Arguments>
Element<V>& emplace_back(V& v, Arguments&&... arguments) {
  using T = Element<V>;
  T made = T(std::forward<Arguments>(arguments)...);
  const std::size_t last = v.size();
  set_vector_size(v, last + 1);
  return *::new (v.data() + last) T(std::move(made));
}
template <class V>
void push_back(V& v, const Element<V>& value) {
  vector_model::emplace_back(v, value);
}
template <class V>
void push_back(V& v, Element<V>&& value) {
  vector_model::emplace_back(v, std::move(value));
}

template <class V>
void grow(V& v, std::size_t from, std::size_t size) {
  vector_model::set_size(v, size);
  if constexpr (!starts_blank<Element<V>>)
    for (std::size_t i = from; i < size; ++i) ::new (v.data() + i) Element<V>();
}
template <class V>
void grow(V& v, std::size_t from, std::size_t size, const Element<V>& value) {
  vector_model::set_size(v, size);
  for (std::size_t i = from; i < size; ++i) ::new (v.data() + i) Element<V>(value);
}
template <class V>
void resize(V& v, std::size_t size) {
  vector_model::grow(v, v.size(), size);
}
template <class V>
void resize(V& v, std::size_t size, const Element<V>& value) {
  vector_model::grow(v, v.size(), size, Element<V>(value));
}

template <class V>
void construct(V& /*v*/) {}
template <class V>
void construct(V& v, std::size_t size) {
  vector_model::grow(v, 0, size);
}
template <class V>
void construct(V& v, std::size_t size, const Element<V>& value) {
  vector_model::grow(v, 0, size, value);
}
template <class V, class Iterator, class = IfIterator<Iterator>>
void construct(V& v, Iterator first, Iterator last) {
  if constexpr (std::is_base_of_v<std::random_access_iterator_tag, IfIterator<Iterator>>) {
    const std::ptrdiff_t size = last - first;
    set_vector_size(v, size);
    for (std::ptrdiff_t i = 0; i < size; ++i) ::new (v.data() + i) Element<V>(first[i]);
  } else {
    for (; first != last; ++first) vector_model::emplace_back(v, *first);
  }
}
template <class V>
void construct(V& v, std::initializer_list<Element<V>> values) {
  vector_model::construct(v, values.begin(), values.end());
}
template <class V>
void construct(V& v, const std::remove_const_t<V>& other) {
  const std::size_t size = other.size();
  set_vector_size(v, size);
  for (std::size_t i = 0; i < size; ++i) ::new (v.data() + i) Element<V>(other.data()[i]);
}
template <class V>
void construct(V& v, std::remove_const_t<V>&& other) {
  v.swap(other);
}

/// An element that is blank, or has been moved to open a gap, may not be fit to assign to.
template <class V, class Value>
void fill_gap(V& v, std::size_t index, Value&& value) {
  if (cleans_itself<Element<V>>())
    v.data()[index] = std::forward<Value>(value);
  else
    ::new (v.data() + index) Element<V>(std::forward<Value>(value));
}

template <class V, class Iterator, class = IfIterator<Iterator>>
void assign(V& v, Iterator first, Iterator last) {
  vector_model::clear(v);
  vector_model::construct(v, first, last);
}
template <class V>
void assign(V& v, std::size_t size, const Element<V>& value) {
  const Element<V> copy = value;
  if constexpr (!std::is_trivially_copyable_v<Element<V>>) vector_model::clear(v);
  vector_model::grow(v, 0, size, copy);
}
template <class V>
void assign(V& v, std::initializer_list<Element<V>> values) {
  vector_model::assign(v, values.begin(), values.end());
}
template <class V>
V& assign_from(V& v, std::initializer_list<Element<V>> values) {
  vector_model::assign(v, values);
  return v;
}
template <class V>
V& assign_from(V& v, const std::remove_const_t<V>& other) {
  const std::size_t size = other.size();
  if (!cleans_itself<Element<V>>()) {
    if (&v == &other) return v;
    vector_model::clear(v);
  }
  vector_model::set_size(v, size);
  for (std::size_t i = 0; i < size; ++i) vector_model::fill_gap(v, i, other.data()[i]);
  return v;
}
template <class V>
V& assign_from(V& v, std::remove_const_t<V>&& other) {
  V taken;
  taken.swap(other);
  v.swap(taken);
  return v;
}

/// Moves the elements from `index` on up by `count`.
template <class V>
void open_gap(V& v, std::size_t index, std::size_t count) {
  const std::size_t size = v.size();
  set_vector_size(v, size + count);
  if (count == 0) return;
  for (std::size_t i = size; i > index; --i) {
    vector_model::fill_gap(v, i - 1 + count, std::move(v.data()[i - 1]));
    if (!cleans_itself<Element<V>>()) std::destroy_at(v.data() + i - 1);
  }
}
template <class V>
typename V::iterator insert(V& v, Position<V> position, std::size_t count,
                            const Element<V>& value) {
  const Element<V> copy = value;
  const std::size_t index = position - v.cbegin();
  vector_model::open_gap(v, index, count);
  for (std::size_t i = 0; i < count; ++i) vector_model::fill_gap(v, index + i, copy);
  return v.begin() + index;
}
template <class V, class... Arguments>
typename V::iterator emplace(V& v, Position<V> position, Arguments&&... arguments) {
  Element<V> made = Element<V>(std::forward<Arguments>(arguments)...);
  const std::size_t index = position - v.cbegin();
  vector_model::open_gap(v, index, 1);
  vector_model::fill_gap(v, index, std::move(made));
  return v.begin() + index;
}
template <class V>
typename V::iterator insert(V& v, Position<V> position, const Element<V>& value) {
  return vector_model::emplace(v, position, value);
}
template <class V>
typename V::iterator insert(V& v, Position<V> position, Element<V>&& value) {
  return vector_model::emplace(v, position, std::move(value));
}
template <class V, class Iterator, class = IfIterator<Iterator>>
typename V::iterator insert(V& v, Position<V> position, Iterator first, Iterator last) {
  const std::size_t index = position - v.cbegin();
  const std::size_t count = std::distance(first, last);
  vector_model::open_gap(v, index, count);
  for (std::size_t i = 0; i < count; ++i, ++first) vector_model::fill_gap(v, index + i, *first);
  return v.begin() + index;
}
template <class V>
typename V::iterator insert(V& v, Position<V> position, std::initializer_list<Element<V>> values) {
  return vector_model::insert(v, position, values.begin(), values.end());
}

template <class V>
typename V::iterator erase(V& v, Position<V> first, Position<V> last) {
  const std::size_t index = first - v.cbegin();
  const std::size_t count = last - first;
  const std::size_t size = v.size() - count;
  if (count != 0)
    for (std::size_t i = index; i < size; ++i) v.data()[i] = std::move(v.data()[i + count]);
  vector_model::set_size(v, size);
  return v.begin() + index;
}
template <class V>
typename V::iterator erase(V& v, Position<V> position) {
  return vector_model::erase(v, position, position + 1);
}

}  // namespace adjoin::detail::vector_model

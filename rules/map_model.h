// The members of std::map and std::unordered_map that write or give a value. The library finds and
// makes the entries; what is stored in them is stored here, where Adjoin sees it.
#pragma once

#include <adjoin/checks.h>
#include <adjoin/entries.h>

#include <initializer_list>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace adjoin::detail::map_model {

template <class M>
using Key = typename M::key_type;
template <class M>
using Mapped = typename M::mapped_type;
template <class M>
using Placed = std::pair<typename M::iterator, bool>;

template <class M, class K, class... Arguments,
          class = std::enable_if_t<std::is_constructible_v<Key<M>, K>>>
Placed<M> try_emplace(M& m, K&& given, Arguments&&... arguments) {
  const Key<M>& key = given;
  Placed<M> placed = entries::make(m, key);
  if (!placed.second) return placed;
  if constexpr (std::is_floating_point_v<Key<M>>) const_cast<Key<M>&>(placed.first->first) = key;
  placed.first->second = Mapped<M>(std::forward<Arguments>(arguments)...);
  return placed;
}

template <class M, class K>
Mapped<M>& element(M& m, K&& key) {
  return map_model::try_emplace(m, key).first->second;
}

template <class M>
auto at(M& m, const Key<M>& key) -> decltype(m.at(key)) {
  const auto found = m.find(key);
  if (found == m.end()) adjoin::throw_as<std::out_of_range>("map::at");
  return found->second;
}

template <class M>
auto rbegin(M& m) -> decltype(m.rbegin()) {
  return decltype(m.rbegin())(m.end());
}
template <class M>
auto rend(M& m) -> decltype(m.rend()) {
  return decltype(m.rend())(m.begin());
}
template <class M>
auto crbegin(const M& m) -> decltype(m.rbegin()) {
  return m.rbegin();
}
template <class M>
auto crend(const M& m) -> decltype(m.rend()) {
  return m.rend();
}

template <class M, class K, class V, class = std::enable_if_t<std::is_constructible_v<Key<M>, K>>>
Placed<M> emplace(M& m, K&& key, V&& value) {
  return map_model::try_emplace(m, key, std::forward<V>(value));
}
template <class M, class Pair, class = typename std::decay_t<Pair>::first_type>
Placed<M> emplace(M& m, Pair&& entry) {
  return map_model::try_emplace(m, entry.first, entry.second);
}
template <class M, class Pair, class = typename std::decay_t<Pair>::first_type>
Placed<M> insert(M& m, Pair&& entry) {
  return map_model::try_emplace(m, entry.first, entry.second);
}
template <class M, class Iterator>
void insert(M& m, Iterator first, Iterator last) {
  for (; first != last; ++first) map_model::insert(m, *first);
}
template <class M>
void insert(M& m, std::initializer_list<typename M::value_type> given) {
  map_model::insert(m, given.begin(), given.end());
}
template <class M, class K, class V>
Placed<M> insert_or_assign(M& m, K&& key, V&& value) {
  Placed<M> placed = map_model::try_emplace(m, key);
  placed.first->second = std::forward<V>(value);
  return placed;
}

// A copy would lose the state of a comparison or a hash that had any.
template <class M>
auto ordering_of(const M& m, int /*best*/) -> decltype(m.key_comp());
template <class M>
auto ordering_of(const M& m, long /*next*/) -> decltype(m.hash_function());
template <class M>
using IfStateless = std::enable_if_t<std::is_empty_v<decltype(ordering_of(std::declval<M&>(), 0))>>;

template <class M, class = IfStateless<M>>
void construct(M& m, const std::remove_const_t<M>& other) {
  ::new (&m) M();
  map_model::insert(m, other.begin(), other.end());
}
template <class M, class = IfStateless<M>>
void construct(M& m, std::initializer_list<typename M::value_type> given) {
  ::new (&m) M();
  map_model::insert(m, given);
}
template <class M, class = IfStateless<M>>
M& assign_from(M& m, const std::remove_const_t<M>& other) {
  if (&m == &other) return m;
  m.clear();
  map_model::insert(m, other.begin(), other.end());
  return m;
}

}  // namespace adjoin::detail::map_model

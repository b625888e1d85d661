// std::optional is a value and a flag, for values that need no destructor.
#pragma once

#include <adjoin/owners.h>

#include <new>
#include <optional>
#include <type_traits>
#include <utility>

namespace adjoin::detail::optional_model {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class O>
bool has_value(const O& o) {
  return parts::has_value(o);
}
template <class O>
bool convert(const O& o) {
  return parts::has_value(o);
}
template <class O>
auto dereference(O&& o) -> decltype(*std::forward<O>(o)) {
  return static_cast<decltype(*std::forward<O>(o))>(parts::value(o));
}
template <class O>
auto arrow(O& o) -> decltype(o.operator->()) {
  return std::addressof(parts::value(o));
}
template <class O>
auto value(O&& o) -> decltype(*std::forward<O>(o)) {
  if (!parts::has_value(o)) adjoin::throw_as<std::bad_optional_access>();
  return *std::forward<O>(o);
}
template <class O, class U>
typename std::remove_reference_t<O>::value_type value_or(O&& o, U&& otherwise) {
  using T = typename std::remove_reference_t<O>::value_type;
  if (parts::has_value(o)) return parts::value(o);
  return static_cast<T>(std::forward<U>(otherwise));
}

template <class O>
void reset(O& o) {
  parts::set_has_value(o, false);
}
template <class T, class... Arguments>
T& emplace(std::optional<T>& o, Arguments&&... arguments) {
  ::new (std::addressof(parts::value(o))) T(std::forward<Arguments>(arguments)...);
  parts::set_has_value(o, true);
  return parts::value(o);
}

template <class O>
void construct(O& o) {
  parts::set_has_value(o, false);
}
template <class O, class Source>
void construct(O& o, Source&& source) {
  using Given = std::decay_t<Source>;
  if constexpr (std::is_same_v<Given, std::nullopt_t>) {
    parts::set_has_value(o, false);
  } else if constexpr (std::is_same_v<Given, std::in_place_t>) {
    optional_model::emplace(o);
  } else if constexpr (is_optional<Given> && !std::is_same_v<Given, typename O::value_type>) {
    if (source.has_value())
      optional_model::emplace(o, *source);
    else
      parts::set_has_value(o, false);
  } else {
    optional_model::emplace(o, std::forward<Source>(source));
  }
}
template <class O, class First, class... Rest>
void construct(O& o, std::in_place_t /*unused*/, First&& first, Rest&&... rest) {
  optional_model::emplace(o, std::forward<First>(first), std::forward<Rest>(rest)...);
}

template <class O, class Source>
O& assign_from(O& o, Source&& source) {
  optional_model::construct(o, std::forward<Source>(source));
  return o;
}
template <class O>
void swap(O& o, O& other) {
  const O copy = o;
  o = other;
  other = copy;
}

}  // namespace adjoin::detail::optional_model

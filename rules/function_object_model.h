// A std::function that the primal makes is a closure on the heap and two function pointers. One
// that it is given stays the library's.
#pragma once

#include <adjoin/owners.h>

#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

namespace adjoin::detail::function_object_model {

using Code = void (*)();
/// Returns a copy of the target, or deletes it.
using Manager = void* (*)(void* target, bool copies);

template <class Callable>
struct Held {
  Callable callable;
};

template <class Callable, class Result, class... Parameters>
Result invoke_held(void* target, Parameters&&... arguments) {
  return static_cast<Result>(std::invoke(static_cast<Held<Callable>*>(target)->callable,
                                         std::forward<Parameters>(arguments)...));
}

template <class Callable>
void* manage_held(void* target, bool copies) {
  auto* held = static_cast<Held<Callable>*>(target);
  if (copies) return new Held<Callable>(*held);
  delete held;
  return nullptr;
}

template <class F>
bool is_own(const F& f) {
  return parts::library_target(f) == 0 && parts::manager(f) != nullptr;
}

template <class Signature>
void construct(std::function<Signature>& f) {
  parts::target(f) = nullptr;
  parts::invoker(f) = nullptr;
  parts::library_target(f) = 0;
  parts::manager(f) = nullptr;
}

template <class Signature>
void destroy(std::function<Signature>& f) {
  if (function_object_model::is_own(f))
    reinterpret_cast<Manager>(parts::manager(f))(parts::target(f), false);
  if (parts::library_target(f) != 0) functions::clear(f);
  function_object_model::construct(f);
}

template <class F>
void copy_function(F& f, const F& other) {
  if (parts::library_target(other) != 0) functions::copy(f, other);
  if (!function_object_model::is_own(other)) return;
  parts::target(f) = reinterpret_cast<Manager>(parts::manager(other))(parts::target(other), true);
  parts::invoker(f) = parts::invoker(other);
  parts::manager(f) = parts::manager(other);
}

/// `f` is empty, and `other` becomes so.
template <class F>
void move_function(F& f, F& other) {
  if (parts::library_target(other) != 0) {
    functions::copy(f, other);
    functions::clear(other);
  } else if (parts::manager(other) != nullptr) {
    parts::target(f) = parts::target(other);
    parts::invoker(f) = parts::invoker(other);
    parts::manager(f) = parts::manager(other);
  }
  function_object_model::construct(other);
}

template <class Result, class... Parameters, class Source>
void construct(std::function<Result(Parameters...)>& f, Source&& source) {
  using F = std::function<Result(Parameters...)>;
  using Callable = std::decay_t<Source>;
  function_object_model::construct(f);
  if constexpr (std::is_same_v<Source, F>) {
    function_object_model::move_function(f, source);
  } else if constexpr (std::is_same_v<Callable, F>) {
    function_object_model::copy_function(f, source);
  } else if constexpr (!std::is_null_pointer_v<Callable>) {
    if constexpr (std::is_pointer_v<std::remove_reference_t<Source>>)
      if (source == nullptr) return;
    parts::target(f) = new Held<Callable>{std::forward<Source>(source)};
    parts::invoker(f) = reinterpret_cast<Code>(&invoke_held<Callable, Result, Parameters...>);
    parts::manager(f) = reinterpret_cast<Code>(&manage_held<Callable>);
  }
}

template <class Signature, class Source>
std::function<Signature>& assign_from(std::function<Signature>& f, Source&& source) {
  std::function<Signature> made(std::forward<Source>(source));
  function_object_model::destroy(f);
  function_object_model::move_function(f, made);
  return f;
}

template <class Signature>
void swap(std::function<Signature>& f, std::function<Signature>& other) {
  std::function<Signature> kept(std::move(f));
  function_object_model::move_function(f, other);
  function_object_model::move_function(other, kept);
}

template <class Signature>
bool convert(const std::function<Signature>& f) {
  return parts::library_target(f) != 0 || parts::manager(f) != nullptr;
}

template <class Result, class... Parameters, class... Arguments>
Result call(const std::function<Result(Parameters...)>& f, Arguments&&... arguments) {
  if (!function_object_model::is_own(f))
    return functions::call(f, std::forward<Arguments>(arguments)...);
  return reinterpret_cast<Result (*)(void*, Parameters&&...)>(parts::invoker(f))(
      parts::target(f), std::forward<Arguments>(arguments)...);
}

}  // namespace adjoin::detail::function_object_model

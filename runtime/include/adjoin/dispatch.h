// Calls whose target is known only at run time: generated code tests for each that it has seen.
#pragma once

#include <adjoin/annotations.h>
#include <adjoin/checks.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <typeinfo>

namespace adjoin {

template <class Class, class Base>
ADJOIN_DETAIL_KEEPS_NUMBERS bool is_a(const Base& object) {
  return typeid(object) == typeid(Class);
}

template <class Base>
ADJOIN_DETAIL_KEEPS_NUMBERS void check_class(const char* function, const char* name,
                                             const Base* shadow, const Base* primal) {
  if (shadow != nullptr && primal != nullptr && typeid(*shadow) != typeid(*primal))
    throw Error(std::string(function) + ": '" + name + "' must have the class of its primal");
}

[[noreturn]] inline void throw_unknown_target(const char* call) {
  throw Error(std::string(call) +
              " reached a function that Adjoin has not seen; make its class, or the place where "
              "its address is taken, visible in the file that declares the derivative");
}

/// Its address stands for that of a function which generated code cannot name.
template <std::uint64_t Number>
void unnamed_function() {
  throw Error("only the derivative can call function " + std::to_string(Number) +
              ", which it made from a lambda or a private function");
}

/// Likewise for a member function.
template <class Pointer, std::uint64_t Number>
Pointer unnamed_member() {
  struct Refusal {
    void call() { unnamed_function<Number>(); }
  };
  const auto stand_in = &Refusal::call;
  Pointer pointer;
  std::memcpy(&pointer, &stand_in, sizeof pointer);
  return pointer;
}

/// An explicit instantiation makes the compiler emit the virtual table of `Class`.
template <class Class, class... Arguments>
__attribute__((used)) void keep_virtual_table(void* place, Arguments... arguments) {
  ::new (place) Class(static_cast<Arguments&&>(arguments)...);
}

}  // namespace adjoin

// Bodies for library functions that have none, and that a forward rule cannot describe because
// they write through pointers. Adjoin differentiates these in their place.
#pragma once

#include <cmath>

namespace adjoin::detail::function_model {

template <class T>
T modf(T x, T* whole) {
  *whole = std::trunc(x);
  return std::isinf(x) ? std::copysign(T(0), x) : x - *whole;
}

template <class T>
void sincos(T x, T* sine, T* cosine) {
  *sine = std::sin(x);
  *cosine = std::cos(x);
}

}  // namespace adjoin::detail::function_model

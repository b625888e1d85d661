#pragma once

#include <adjoin/host_device.h>

#include <type_traits>

namespace adjoin {

/// Returns `value`, which Adjoin then treats as a constant.
template <class T>
ADJOIN_DETAIL_HOST_DEVICE constexpr T stop_gradient(T value) {
  static_assert(std::is_arithmetic_v<T>, "stop_gradient takes one number");
  return value;
}

/// The same for a std::complex, which this header need not include.
ADJOIN_DETAIL_ANY_TYPE
template <template <class> class Complex, class T, class = decltype(Complex<T>().imag())>
ADJOIN_DETAIL_HOST_DEVICE constexpr Complex<T> stop_gradient(Complex<T> value) {
  return {adjoin::stop_gradient(value.real()), adjoin::stop_gradient(value.imag())};
}

/// `a * b`, but zero if either is zero, even if the other is infinite or NaN.
template <class T>
ADJOIN_DETAIL_HOST_DEVICE constexpr std::enable_if_t<std::is_arithmetic_v<T>, T> strong_multiply(
    T a, T b) {
  return a == 0 || b == 0 ? T(0) : a * b;
}

/// `a / b`, but zero if `a` is zero.
template <class T>
ADJOIN_DETAIL_HOST_DEVICE constexpr std::enable_if_t<std::is_arithmetic_v<T>, T> strong_divide(
    T a, T b) {
  return a == 0 ? T(0) : a / b;
}

namespace detail {

/// In a rule, whether the argument with this shadow has a derivative. Adjoin answers for each call.
template <class T>
ADJOIN_DETAIL_HOST_DEVICE bool has_derivative([[maybe_unused]] const T& shadow) {
  if constexpr (std::is_pointer_v<T>)
    return shadow != nullptr;
  else
    return true;
}

/// In a rule, whether this number is a constant at the call, and so is one to every order.
template <class T>
ADJOIN_DETAIL_HOST_DEVICE bool is_literal(T /*value*/) {
  return false;
}

}  // namespace detail
}  // namespace adjoin

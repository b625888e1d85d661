// Dual numbers, which nest. They share no code with Adjoin's rules.
#pragma once

#include <cmath>

namespace dual {

using std::atan, std::cos, std::erf, std::exp, std::log, std::sin, std::sqrt, std::tanh;

template <class T>
struct Dual {
  T value, slope;

  Dual() = default;
  Dual(double constant) : value(constant), slope(0) {}
  Dual(T value, T slope) : value(value), slope(slope) {}

  friend Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
  friend Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.slope - b.slope}; }
  friend Dual operator-(Dual a) { return {-a.value, -a.slope}; }
  friend Dual operator*(Dual a, Dual b) {
    return {a.value * b.value, a.slope * b.value + a.value * b.slope};
  }
  friend Dual operator/(Dual a, Dual b) {
    const T quotient = a.value / b.value;
    return {quotient, (a.slope - quotient * b.slope) / b.value};
  }

  friend Dual sin(Dual a) { return {sin(a.value), cos(a.value) * a.slope}; }
  friend Dual cos(Dual a) { return {cos(a.value), -sin(a.value) * a.slope}; }
  friend Dual exp(Dual a) { return {exp(a.value), exp(a.value) * a.slope}; }
  friend Dual log(Dual a) { return {log(a.value), a.slope / a.value}; }
  friend Dual sqrt(Dual a) { return {sqrt(a.value), a.slope / (2 * sqrt(a.value))}; }
  friend Dual atan(Dual a) { return {atan(a.value), a.slope / (1 + a.value * a.value)}; }
  friend Dual tanh(Dual a) {
    const T result = tanh(a.value);
    return {result, (1 - result * result) * a.slope};
  }
  friend Dual erf(Dual a) { return {erf(a.value), M_2_SQRTPI * exp(-a.value * a.value) * a.slope}; }
};

}  // namespace dual

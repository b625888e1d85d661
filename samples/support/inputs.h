// Pseudo-random inputs that any language can reproduce bit for bit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace samples {

constexpr std::uint64_t splitmix64(std::uint64_t z) {
  z += 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

/// In [-1, 1), with 24 bits so that it is exact in float as well as in double.
constexpr double uniform(std::uint64_t seed, std::uint64_t tensor, std::uint64_t index) {
  const std::uint64_t stream = splitmix64(splitmix64(seed) + tensor);
  return double(splitmix64(stream + index) >> 40) / (1 << 23) - 1;
}

/// The input numbered `tensor`, flat. A `scale` that is a power of two keeps it exact.
template <class T>
std::vector<T> input(std::uint64_t seed, std::uint64_t tensor, std::size_t size, double scale) {
  std::vector<T> values(size);
  for (std::size_t i = 0; i < size; ++i) values[i] = T(scale * uniform(seed, tensor, i));
  return values;
}

}  // namespace samples

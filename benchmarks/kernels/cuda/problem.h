// What the benchmark needs to know of a kernel and its two gradients.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "../../../samples/support/inputs.h"

inline void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "error: CUDA failed: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

constexpr int block = 256;
constexpr int blocks_for(int threads) { return (threads + block - 1) / block; }

/// The grid of a kernel that strides over `n` elements: as many blocks as the GPU runs at once, and
/// few enough that the loop goes round at any size.
inline int striding_blocks(int n) {
  int processors = 0;
  require(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  return std::min(8 * processors, blocks_for(n / 3));
}

/// Both gradients keep the contract of `ADJOIN_REVERSE`: they compute the primal's outputs, add to
/// the adjoints of its inputs, and clear the seeds of what it overwrites.
class Problem {
 public:
  enum class Role { Value, Adjoint };

  struct Array {
    std::string name;
    Role role;
    std::size_t length;
    float* data;
    float* start;  // What `data` holds before each call.
  };

  std::string name, size;
  std::function<void()> primal, adjoin, manual;

  Problem(std::string name, std::string size) : name(std::move(name)), size(std::move(size)) {}

  /// An array that starts each call with the same numbers in [0.25, 1.25), and is compared after.
  template <class T = float>
  T* array(const std::string& name, std::size_t count, Role role = Role::Value) {
    const std::size_t length = count * (sizeof(T) / sizeof(float));
    std::vector<float> numbers = samples::input<float>(1, arrays_.size(), length, 0.5);
    for (float& number : numbers) number += 0.75F;
    arrays_.push_back({name, role, length, scratch<float>(length), constant(numbers)});
    return reinterpret_cast<T*>(arrays_.back().data);
  }

  /// The adjoint of an input, which starts at zero so that nothing hides an error in it.
  template <class T = float>
  T* adjoint(const std::string& name, std::size_t count) {
    T* data = array<T>(name, count, Role::Adjoint);
    require(cudaMemset(arrays_.back().start, 0, count * sizeof(T)));
    return data;
  }

  template <class T = float>
  T* seed(const std::string& name, std::size_t count) {
    return array<T>(name, count, Role::Adjoint);
  }

  template <class T>
  T* scratch(std::size_t count) {
    T* memory = nullptr;
    require(cudaMalloc(&memory, count * sizeof(T)));
    memory_.emplace_back(memory, cudaFree);
    return memory;
  }

  template <class T>
  T* constant(const std::vector<T>& values) {
    T* memory = scratch<T>(values.size());
    require(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return memory;
  }

  /// A gradient uses up its seeds, and may take a short cut where they are zero.
  void reset() const {
    for (const Array& array : arrays_)
      require(cudaMemcpyAsync(array.data, array.start, array.length * sizeof(float),
                              cudaMemcpyDeviceToDevice));
  }

  const std::vector<Array>& arrays() const { return arrays_; }

 private:
  std::vector<Array> arrays_;
  std::vector<std::unique_ptr<void, cudaError_t (*)(void*)>> memory_;
};

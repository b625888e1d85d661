// A scenario is a function that the program runs when given its name.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>

#include "check.h"

inline std::map<std::string, void (*)()> scenarios;

#define SCENARIO(name)                                          \
  static void name();                                           \
  static const bool name##_is_listed = scenarios[#name] = name; \
  static void name()

#define CHECK_CUDA(call) CHECK((call) == cudaSuccess)

template <class Element>
Element* managed(std::size_t count, Element value = {}) {
  Element* array = nullptr;
  CHECK_CUDA(cudaMallocManaged(&array, count * sizeof(Element)));
  std::fill_n(array, count, value);
  return array;
}

inline void finish() {
  CHECK_CUDA(cudaGetLastError());
  CHECK_CUDA(cudaDeviceSynchronize());
}

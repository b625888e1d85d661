// The kernels and variables of the program.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tests/executor/abi.h"

namespace executor {

/// The limits of an A100.
constexpr std::size_t default_shared_limit = 48 << 10, highest_shared_limit = 163 << 10;

struct Variable {
  std::string name;
  std::byte* begin;
  std::size_t bytes;
  Space space;
};

struct Kernel {
  std::string name;
  void (*entry)(void* const* arguments);
  std::size_t max_threads;
  std::vector<std::size_t> parameter_bytes = {};
  std::vector<const Variable*> shared = {};
  std::size_t static_shared_bytes = 0;
  std::size_t max_dynamic_shared_bytes = default_shared_limit;
};

/// Finds one by the address that stands for it in host code, or refuses the call.
Kernel& kernel_for(const void* stub);
/// The variable that holds this address, if any.
const Variable* variable_around(const void* address);

}  // namespace executor

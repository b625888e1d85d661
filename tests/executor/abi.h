// What retargeted device code and the executor's library agree on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace executor {

enum class Space : std::uint32_t { global, constant, shared };

/// A `cached_load` is `__ldg`.
enum class Action : std::uint32_t { load, store, atomic, cached_load, call };

/// An instruction that touches memory or calls the library, after inlining.
struct Site {
  /// The code skips the library for the `free_places` aligned addresses from `begin` on.
  std::uintptr_t begin;
  std::uint64_t free_places;
  /// With `begin`, the array that this instruction touched last.
  std::uintptr_t end;
  Space space;

  Action action;
  std::uint64_t alignment;
  const char* where;
};

/// The variable `executor_registers`, whose members are x, y and z.
struct Registers {
  std::uint32_t tid[3], ntid[3], ctaid[3], nctaid[3];
};

/// Where dynamic shared memory starts in `executor_dynamic_shared`.
constexpr std::size_t dynamic_shared_margin = 1 << 16;

}  // namespace executor

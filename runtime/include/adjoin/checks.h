// What a derivative checks on entry. In device code a failed check prints and traps.
#pragma once

#include <adjoin/host_device.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace adjoin {

/// Thrown by a derivative that is called against its contract.
class Error : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// The memory behind one parameter.
template <bool Written, int Group>
struct Extent {
  const char* name;
  std::uintptr_t begin;
  std::uintptr_t end;
};

namespace detail {

template <bool Written, int Group, class T, class Length>
ADJOIN_DETAIL_HOST_DEVICE Extent<Written, Group> extent(const char* name, const T* first,
                                                        Length count) {
  const auto begin = reinterpret_cast<std::uintptr_t>(first);
  const bool is_empty = first == nullptr || count <= 0;
  return {name, begin, is_empty ? begin : begin + sizeof(T) * static_cast<std::size_t>(count)};
}

#ifdef __CUDA_ARCH__
/// A kernel cannot throw. The first thread to fail prints and traps. The others wait a while, since
/// a trap of theirs could cut off the message.
[[noreturn]] __device__ __attribute__((noinline)) inline void stop_kernel(
    const char* format, const char* function = nullptr, const char* a = nullptr,
    const char* b = nullptr) {
  static unsigned failed = 0;
  constexpr int patience = 1 << 16;
#pragma unroll 1
  for (int turn = 0; turn < patience; ++turn) {
    if (atomicExch(&failed, 1U) != 0) continue;
    printf(format, function, a, b);
    __trap();
  }
  __trap();
  __builtin_unreachable();
}
#endif

[[noreturn]]
__attribute__((noinline, cold)) inline void throw_overlap(const char* function, const char* a,
                                                          const char* b) {
  throw Error(std::string(function) + ": '" + a + "' and '" + b +
              "' overlap, and one of them is written; pass separate memory, or, if both are "
              "parameters of the primal, list them in overlap(...)");
}

template <bool WrittenA, int GroupA, bool WrittenB, int GroupB>
ADJOIN_DETAIL_HOST_DEVICE void check_pair(const char* function, Extent<WrittenA, GroupA> a,
                                          Extent<WrittenB, GroupB> b) {
  if constexpr ((WrittenA || WrittenB) && (GroupA != GroupB || GroupA == 0)) {
    if (a.begin < b.end && b.begin < a.end && a.begin != a.end && b.begin != b.end) {
#ifdef __CUDA_ARCH__
      stop_kernel("%s: '%s' and '%s' overlap, and one of them is written\n", function, a.name,
                  b.name);
#else
      throw_overlap(function, a.name, b.name);
#endif
    }
  }
  static_cast<void>(function), static_cast<void>(a), static_cast<void>(b);
}

}  // namespace detail

/// Extents of the same non-zero `Group` may overlap.
template <int Group = 0, class T, class Length = int>
ADJOIN_DETAIL_HOST_DEVICE Extent<false, Group> reads(const char* name, const T* first,
                                                     Length count = 1) {
  return detail::extent<false, Group>(name, first, count);
}

template <int Group = 0, class T, class Length = int>
ADJOIN_DETAIL_HOST_DEVICE Extent<true, Group> writes(const char* name, const T* first,
                                                     Length count = 1) {
  return detail::extent<true, Group>(name, first, count);
}

/// Throws `Error` if memory that is written through one extent can be reached through another.
template <class First, class... Rest>
ADJOIN_DETAIL_HOST_DEVICE __attribute__((always_inline)) inline void check_separate(
    [[maybe_unused]] const char* function, [[maybe_unused]] First first, Rest... rest) {
  (detail::check_pair(function, first, rest), ...);
  if constexpr (sizeof...(Rest) > 1) adjoin::check_separate(function, rest...);
}

/// Throws `Error` if a pointer member of a batched shadow is null in only some of its lanes.
template <class Pointers>
ADJOIN_DETAIL_HOST_DEVICE void check_null_lanes(const Pointers& lanes) {
  for (const auto* pointer : lanes) {
    if ((pointer == nullptr) == (lanes[0] == nullptr)) continue;
#ifdef __CUDA_ARCH__
    detail::stop_kernel("a pointer in a batched shadow must be null in all lanes or in none\n");
#else
    throw Error("a pointer in a batched shadow must be null in all lanes or in none");
#endif
  }
}

/// Throws `Error` if a shadow has not been given the size of its primal.
inline void check_size(const char* function, const char* shadow, std::size_t size,
                       std::size_t wanted) {
  if (size == wanted) return;
  throw Error(std::string(function) + ": '" + shadow + "' has " + std::to_string(size) +
              " elements, but its primal has " + std::to_string(wanted));
}

/// Throws what a member of the standard library would.
template <class Exception, class... Arguments>
[[noreturn]] void throw_as(Arguments... arguments) {
  throw Exception(arguments...);
}

}  // namespace adjoin

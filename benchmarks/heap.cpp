#include "heap.h"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace benchmarks {
namespace {

std::size_t live = 0;
std::size_t peak = 0;

constexpr std::align_val_t default_alignment{__STDCPP_DEFAULT_NEW_ALIGNMENT__};

/// An unsized delete is not told the size, so each block is preceded by it, padded to stay aligned.
std::size_t header_bytes(std::align_val_t alignment) {
  return std::size_t(std::max(alignment, default_alignment));
}

void* allocate(std::size_t size, std::align_val_t alignment) {
  const std::size_t header = header_bytes(alignment);
  void* start = nullptr;
  if (size + header < size || posix_memalign(&start, header, size + header) != 0)
    throw std::bad_alloc();
  *static_cast<std::size_t*>(start) = size;
  live += size;
  peak = std::max(peak, live);
  return static_cast<char*>(start) + header;
}

void release(void* block, std::align_val_t alignment) {
  if (!block) return;
  void* start = static_cast<char*>(block) - header_bytes(alignment);
  live -= *static_cast<std::size_t*>(start);
  std::free(start);
}

}  // namespace

std::size_t live_heap_bytes() { return live; }

std::size_t peak_heap_bytes(const std::function<void()>& call) {
  const std::size_t before = peak = live;
  call();
  return peak - before;
}

}  // namespace benchmarks

// The standard's array and nothrow forms call these.
using benchmarks::allocate;
using benchmarks::default_alignment;
using benchmarks::release;

void* operator new(std::size_t size) { return allocate(size, default_alignment); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, alignment);
}
void operator delete(void* block) noexcept { release(block, default_alignment); }
void operator delete(void* block, std::size_t) noexcept { release(block, default_alignment); }
void operator delete(void* block, std::align_val_t alignment) noexcept {
  release(block, alignment);
}
void operator delete(void* block, std::size_t, std::align_val_t alignment) noexcept {
  release(block, alignment);
}

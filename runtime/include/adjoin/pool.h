// Memory for caches. An optimiser calls a gradient thousands of times, and fresh pages would cost
// more than the arithmetic, so each thread keeps the blocks that it has used.
#pragma once

#include <atomic>
#include <cstddef>
#include <new>

namespace adjoin {
namespace detail {

constexpr std::size_t block_alignment = 64;

/// A header, followed by `capacity` bytes.
struct alignas(block_alignment) Block {
  Block* next;
  std::size_t capacity;
  char* top;  // For a tape's use.

  char* begin() { return reinterpret_cast<char*>(this + 1); }
  char* end() { return begin() + capacity; }
};

class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { release(); }

  /// The smallest idle block that holds `bytes`, or else a new one.
  Block* take(std::size_t bytes) {
    Block** best = nullptr;
    for (Block** link = &idle_; *link != nullptr; link = &(*link)->next) {
      const std::size_t capacity = (*link)->capacity;
      if (capacity >= bytes && (best == nullptr || capacity < (*best)->capacity)) best = link;
      if (capacity == bytes) break;
    }
    if (best != nullptr) return unlink(best);
    // Every idle block is too small. Dropping one keeps their number from growing with each size.
    if (idle_ != nullptr) destroy(unlink(&idle_));
    void* memory = ::operator new(sizeof(Block) + bytes, std::align_val_t{block_alignment});
    return ::new (memory) Block{nullptr, bytes, nullptr};
  }

  void give_back(Block* block) noexcept {
    block->next = idle_;
    idle_ = block;
  }

  void release() noexcept {
    while (idle_ != nullptr) destroy(unlink(&idle_));
  }

 private:
  static Block* unlink(Block** link) noexcept {
    Block* block = *link;
    *link = block->next;
    return block;
  }

  static void destroy(Block* block) noexcept {
    ::operator delete(block, std::align_val_t{block_alignment});
  }

  Block* idle_ = nullptr;
};

inline Pool& pool() {
  thread_local Pool blocks;
  return blocks;
}

/// Set by the tensor library, in a program that links it.
inline void (*release_tensor_memory)() noexcept = nullptr;
/// Set by the first derivative that keeps memory on a GPU.
inline std::atomic<void (*)()> release_device_memory{nullptr};

/// The size of an array, in which a negative length counts as zero, like the loop that it serves.
template <class... Lengths>
std::size_t array_bytes(std::size_t element_size, Lengths... lengths) {
  if (((lengths <= 0) || ...)) return 0;
  std::size_t bytes = element_size;
  const bool overflows = (__builtin_mul_overflow(bytes, lengths, &bytes) || ...);
  if (overflows || bytes > ~std::size_t{0} / 2) throw std::bad_array_new_length();
  return bytes;
}

}  // namespace detail

/// Frees the memory that this thread keeps between calls of derivatives, and the memory that all
/// threads keep for tensors.
inline void release_memory() noexcept {
  detail::pool().release();
  if (const auto release = detail::release_device_memory.load()) release();
  if (detail::release_tensor_memory != nullptr) detail::release_tensor_memory();
}

}  // namespace adjoin

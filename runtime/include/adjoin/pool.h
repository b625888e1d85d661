// Memory for caches. An optimiser calls a gradient thousands of times, and fresh pages would cost
// more than the arithmetic, so each thread keeps the blocks that it has used.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdio>
#include <new>

namespace adjoin {

/// Thrown by a derivative that cannot have the memory for a cache.
class CacheError : public std::bad_alloc {
 public:
  /// `limit` is 0 if it was the system that refused.
  CacheError(const char* loop, double bytes, std::size_t limit) {
    char reason[64] = "which could not be allocated";
    if (limit != 0) std::snprintf(reason, sizeof reason, "which passes the limit of %zu", limit);
    std::snprintf(
        message_, sizeof message_,
        "%s%s needs %.0f bytes of cache, %s; put ADJOIN_CHECKPOINT before the loop to keep less",
        loop != nullptr ? "the loop at " : "a derivative", loop != nullptr ? loop : "", bytes,
        reason);
  }
  const char* what() const noexcept override { return message_; }

 private:
  char message_[320];
};

namespace detail {

/// A tape is divided into this many parts for a parallel loop.
constexpr int tape_parts = 64;

constexpr std::size_t block_alignment = 64;

/// A header, followed by `capacity` bytes.
struct alignas(block_alignment) Block {
  Block* next;
  std::size_t capacity;
  std::size_t size;  // What was asked for.
  char* top;         // For a tape's use.

  char* begin() { return reinterpret_cast<char*>(this + 1); }
  char* end() { return begin() + capacity; }
};

class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    release();
    delete[] helpers_;
  }

  /// The smallest idle block that holds `bytes`, or else a new one.
  /// `loop` is the place that the block is for, which holds `held` bytes already.
  Block* take(std::size_t bytes, const char* loop = nullptr, std::size_t held = 0) {
    if (limit != 0 && used_ + bytes > limit) refuse(loop, held + bytes, limit);
    Block* block = find(bytes);
    if (block == nullptr) refuse(loop, held + bytes, 0);
    block->size = bytes;
    used_ += bytes;
    if (used_ > peak_) peak_ = used_;
    return block;
  }

  void give_back(Block* block) noexcept {
    // A pullback may end on another thread than it began on.
    used_ -= block->size < used_ ? block->size : used_;
    block->next = idle_;
    idle_ = block;
  }

  void release() noexcept {
    while (idle_ != nullptr) destroy(unlink(&idle_));
    for (int i = 0; helpers_ != nullptr && i < tape_parts; ++i) helpers_[i].release();
  }

  /// The pools for the parts of this thread's tapes.
  Pool* helpers() { return helpers_ != nullptr ? helpers_ : helpers_ = new Pool[tape_parts]; }

  std::size_t peak() const noexcept {
    std::size_t sum = peak_;
    for (int i = 0; helpers_ != nullptr && i < tape_parts; ++i) sum += helpers_[i].peak();
    return sum;
  }

  void reset_peak() noexcept {
    peak_ = used_;
    for (int i = 0; helpers_ != nullptr && i < tape_parts; ++i) helpers_[i].reset_peak();
  }

  std::size_t limit = 0;

 private:
  [[noreturn]] __attribute__((noinline, cold)) static void refuse(const char* loop,
                                                                  std::size_t bytes,
                                                                  std::size_t limit) {
    throw CacheError(loop, static_cast<double>(bytes), limit);
  }

  Block* find(std::size_t bytes) {
    Block** best = nullptr;
    for (Block** link = &idle_; *link != nullptr; link = &(*link)->next) {
      const std::size_t capacity = (*link)->capacity;
      if (capacity >= bytes && (best == nullptr || capacity < (*best)->capacity)) best = link;
      if (capacity == bytes) break;
    }
    if (best != nullptr) return unlink(best);
    // Every idle block is too small. Dropping one keeps their number from growing with each size.
    if (idle_ != nullptr) destroy(unlink(&idle_));
    try {
      void* memory = ::operator new(sizeof(Block) + bytes, std::align_val_t{block_alignment});
      return ::new (memory) Block{nullptr, bytes, bytes, nullptr};
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }

  static Block* unlink(Block** link) noexcept {
    Block* block = *link;
    *link = block->next;
    return block;
  }

  static void destroy(Block* block) noexcept {
    ::operator delete(block, std::align_val_t{block_alignment});
  }

  Block* idle_ = nullptr;
  Pool* helpers_ = nullptr;
  std::size_t used_ = 0, peak_ = 0;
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

/// The most bytes that this thread's caches and tapes have held at once, since it was last reset.
inline std::size_t peak_cache_bytes() noexcept { return detail::pool().peak(); }
inline void reset_peak_cache_bytes() noexcept { detail::pool().reset_peak(); }
/// Makes this thread's derivatives throw `CacheError` rather than hold more. 0 is no limit.
inline void set_cache_limit(std::size_t bytes) noexcept { detail::pool().limit = bytes; }

/// Frees the memory that this thread keeps between calls of derivatives, and the memory that all
/// threads keep for tensors.
inline void release_memory() noexcept {
  detail::pool().release();
  if (const auto release = detail::release_device_memory.load()) release();
  if (detail::release_tensor_memory != nullptr) detail::release_tensor_memory();
}

}  // namespace adjoin

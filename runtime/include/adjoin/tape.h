#pragma once

#include <adjoin/objects.h>
#include <adjoin/pool.h>

#include <cstddef>
#include <cstring>
#include <memory>
#include <type_traits>

namespace adjoin {

/// What a forward sweep keeps when it cannot know beforehand how much: a stack of values, and
/// arrays that stay where they are until the tape is destroyed.
class Tape {
 public:
  Tape() = default;
  /// `loop` is the place in the source that an error names.
  explicit Tape(const char* loop) : loop_(loop) {}
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;

  ~Tape() {
    for (const Finalizer* each = finalizers_; each != nullptr; each = each->next)
      each->destroy(each->objects, each->count);
    if (parts_ != nullptr) return_parts();
    for (detail::Block* block : {stack_.block, arrays_.block, spare_}) {
      while (block != nullptr) {
        detail::Block* next = block->next;
        pool().give_back(block);
        block = next;
      }
    }
  }

  template <class T>
  void push(T value) {
    if (stack_.room() < sizeof(T)) grow(stack_, sizeof(T));
    // A member of a packed struct may be unaligned, yet is known not to alias the tape itself.
    if constexpr (can_pack<T>)
      reinterpret_cast<Slot<T>*>(stack_.top)->value = value;
    else
      std::memcpy(stack_.top, &value, sizeof value);
    stack_.top += sizeof(T);
  }

  template <class T>
  T pop() {
    if (stack_.top == stack_.block->begin()) step_back();
    stack_.top -= sizeof(T);
    if constexpr (can_pack<T>) {
      return reinterpret_cast<Slot<T>*>(stack_.top)->value;
    } else {
      T value;
      std::memcpy(static_cast<void*>(&value), stack_.top, sizeof value);
      return value;
    }
  }

  /// The product of `lengths` elements, uninitialised.
  template <class T, class... Lengths>
  T* allocate(Lengths... lengths) {
    constexpr std::size_t alignment = alignof(T) > 16 ? alignof(T) : 16;
    std::size_t bytes = detail::array_bytes(sizeof(T), lengths...);
    if (arrays_.room() < bytes + alignment) grow(arrays_, bytes + alignment);
    void* start = arrays_.top;
    std::size_t room = arrays_.room();
    std::align(alignment, bytes, start, room);
    arrays_.top = static_cast<char*>(start) + bytes;
    return static_cast<T*>(start);
  }

  /// Blank objects: zeros, null pointers and empty vectors. The tape frees what they come to hold.
  template <class T, class... Lengths>
  T* allocate_blank(Lengths... lengths) {
    T* objects = allocate_zeros<T>(lengths...);
    if constexpr (!std::is_trivially_destructible_v<T>) {
      const auto destroy = [](void* first, std::size_t n) {
        std::destroy_n(static_cast<T*>(first), n);
      };
      finalizers_ = ::new (allocate<Finalizer>(1))
          Finalizer{finalizers_, destroy, objects, detail::array_bytes(1, lengths...)};
    }
    return objects;
  }

  /// Likewise, but their destructors never run.
  template <class T, class... Lengths>
  T* allocate_zeros(Lengths... lengths) {
    return detail::make_blank<T>(allocate<T>(lengths...), detail::array_bytes(1, lengths...));
  }

  /// Gives it parts, each a tape that one thread at a time may use.
  void divide() {
    if (parts_ == nullptr) parts_ = new Tape[detail::tape_parts];
    lend_pools();
  }
  Tape& part(int number) { return parts_[number]; }

 private:
  detail::Pool& pool() { return pool_ != nullptr ? *pool_ : detail::pool(); }

  // A worker's own pool would lose its blocks to the thread that ends the tape.
  void lend_pools() {
    detail::Pool* pools = detail::pool().helpers();
    for (int i = 0; i < detail::tape_parts; ++i) {
      parts_[i].pool_ = pools + i;
      parts_[i].loop_ = loop_;
    }
  }

  __attribute__((noinline)) void return_parts() {
    lend_pools();
    delete[] parts_;
  }

  /// Compilers do not pack a class that has a constructor, such as a shape.
  template <class T>
  static constexpr bool can_pack = std::is_trivially_default_constructible_v<T>;

  template <class T>
  struct __attribute__((packed)) Slot {
    T value;
  };

  struct Finalizer {
    const Finalizer* next;
    void (*destroy)(void*, std::size_t);
    void* objects;
    std::size_t count;
  };

  /// A chain of blocks, newest first, and the free part of the newest.
  struct Chain {
    detail::Block* block = nullptr;
    char* top = nullptr;
    char* end = nullptr;

    std::size_t room() const { return static_cast<std::size_t>(end - top); }
  };

  __attribute__((noinline)) void grow(Chain& chain, std::size_t bytes) {
    constexpr std::size_t smallest = std::size_t{1} << 12;
    constexpr std::size_t largest = std::size_t{1} << 22;
    const std::size_t doubled = chain.block != nullptr ? 2 * chain.block->capacity : smallest;
    const std::size_t usual = doubled < largest ? doubled : largest;
    detail::Block* block = spare_;
    if (&chain == &stack_ && block != nullptr)
      spare_ = block->next;
    else
      held_ += (block = pool().take(bytes > usual ? bytes : usual, loop_, held_))->size;
    if (chain.block != nullptr) chain.block->top = chain.top;
    block->next = chain.block;
    chain = {block, block->begin(), block->end()};
  }

  __attribute__((noinline)) void step_back() {
    detail::Block* emptied = stack_.block;
    stack_ = {emptied->next, emptied->next->top, emptied->next->end()};
    emptied->next = spare_;
    spare_ = emptied;
  }

  Chain stack_;
  Chain arrays_;
  detail::Block* spare_ = nullptr;  // Blocks that the stack has left.
  const Finalizer* finalizers_ = nullptr;
  Tape* parts_ = nullptr;
  detail::Pool* pool_ = nullptr;
  const char* loop_ = nullptr;
  std::size_t held_ = 0;
};

}  // namespace adjoin

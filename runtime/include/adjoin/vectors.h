#pragma once

#include <adjoin/objects.h>
#include <adjoin/tape.h>

#include <cstddef>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

namespace adjoin {
namespace detail {

/// The capacity that `v` needs to hold `size` elements. It grows as libstdc++'s does, so a shadow
/// moves its elements only when its primal does.
template <class T, class Allocator>
std::size_t capacity_for(const std::vector<T, Allocator>& v, std::size_t size) {
  if (size <= v.capacity()) return v.capacity();
  return size > 2 * v.size() ? size : 2 * v.size();
}

/// Moves the elements from `first` on to the end of `to`.
template <class T, class Allocator>
void move_tail(std::vector<T, Allocator>& from, std::size_t first, std::vector<T, Allocator>& to) {
  for (std::size_t i = first; i < from.size(); ++i) to.push_back(std::move(from[i]));
  while (from.size() > first) from.pop_back();
}

/// Gives `v` this capacity, and returns its old buffer, if it had to move, kept alive by `tape`.
template <class T, class Allocator>
std::vector<T, Allocator>* relocate(std::vector<T, Allocator>& v, std::size_t capacity,
                                    Tape& tape) {
  if (capacity <= v.capacity()) return nullptr;
  auto* old = ::new (tape.allocate_blank<std::vector<T, Allocator>>(1)) std::vector<T, Allocator>();
  old->swap(v);
  v.reserve(capacity);
  move_tail(*old, 0, v);
  return old;
}

}  // namespace detail

/// Like `v.resize(size)`, but new elements are blank, whatever their constructor would do.
template <class T, class Allocator>
void resize(std::vector<T, Allocator>& v, std::size_t size) {
  if constexpr (std::is_scalar_v<T>) {
    v.resize(size);
  } else {
    v.reserve(detail::capacity_for(v, size));
    while (v.size() > size) v.pop_back();
    while (v.size() < size) v.push_back(std::move(*Blank<T, true>()));
  }
}

/// Resizes a shadow in the forward sweep, in a way that `undo` can take back.
template <class T, class Allocator>
void resize(std::vector<T, Allocator>& v, std::size_t size, Tape& tape) {
  const std::size_t old_size = v.size();
  std::vector<T, Allocator>* kept = detail::relocate(v, detail::capacity_for(v, size), tape);
  // The adjoint of a dropped number is zero, but other elements may lead to further shadows.
  if (size < old_size && !std::is_arithmetic_v<T>) {
    kept = ::new (tape.allocate_blank<std::vector<T, Allocator>>(1)) std::vector<T, Allocator>();
    detail::move_tail(v, size, *kept);
  }
  adjoin::resize(v, size);
  tape.push(kept);
  tape.push(old_size);
}

template <class T, class Allocator>
void reserve(std::vector<T, Allocator>& v, std::size_t capacity, Tape& tape) {
  tape.push(detail::relocate(v, capacity, tape));
  tape.push(v.size());
}

/// Takes back the last `resize` or `reserve` on this tape. The elements return to the addresses
/// they had, so the pointers that the forward sweep saved before it are good again.
template <class T, class Allocator>
void undo(std::vector<T, Allocator>& v, Tape& tape) {
  const auto old_size = tape.pop<std::size_t>();
  auto* kept = tape.pop<std::vector<T, Allocator>*>();
  if (kept != nullptr && old_size > v.size()) {
    detail::move_tail(*kept, 0, v);
    return;
  }
  adjoin::resize(v, old_size);
  if (kept != nullptr) {
    detail::move_tail(v, 0, *kept);
    v.swap(*kept);
  }
}

/// Lends a vector whose elements own memory as one of their bytes, so that none of their code runs.
template <class T, class Allocator>
class Raw {
  struct alignas(T) Bytes {
    Bytes() = default;
    // A short string in libstdc++ points to its own characters, two words further on.
    Bytes(Bytes&& from) noexcept {
      constexpr std::size_t word = sizeof(void*);
      std::memcpy(bytes, from.bytes, sizeof bytes);
      for (std::size_t at = 0; at + 2 * word < sizeof bytes; at += word) {
        const unsigned char *before = from.bytes + at + 2 * word, *after = bytes + at + 2 * word;
        if (std::memcmp(bytes + at, static_cast<const void*>(&before), word) == 0)
          std::memcpy(bytes + at, static_cast<const void*>(&after), word);
      }
    }
    Bytes& operator=(Bytes&&) = delete;

    unsigned char bytes[sizeof(T)];
  };

 public:
  explicit Raw(std::vector<T, Allocator>& vector) : vector_(vector) { exchange(); }
  Raw(const Raw&) = delete;
  Raw& operator=(const Raw&) = delete;
  ~Raw() { exchange(); }

  template <class... Tapes>
  void resize(std::size_t size, Tapes&... tape) {
    const std::size_t old_size = bytes_.size();
    adjoin::resize(bytes_, size, tape...);
    for (std::size_t i = old_size; i < size; ++i) VirtualTables<T>::install(&bytes_[i]);
  }
  /// Such a vector may never be destroyed, so a capacity of zero frees the buffer of an empty one.
  void reserve(std::size_t capacity) {
    if (capacity == 0 && bytes_.empty()) std::vector<Bytes>().swap(bytes_);
    bytes_.reserve(capacity);
  }
  void reserve(std::size_t capacity, Tape& tape) { adjoin::reserve(bytes_, capacity, tape); }
  void undo(Tape& tape) { adjoin::undo(bytes_, tape); }

 private:
  void exchange() {
    unsigned char own[sizeof bytes_];
    std::memcpy(own, static_cast<void*>(&bytes_), sizeof own);
    std::memcpy(static_cast<void*>(&bytes_), static_cast<void*>(&vector_), sizeof own);
    std::memcpy(static_cast<void*>(&vector_), own, sizeof own);
  }

  std::vector<T, Allocator>& vector_;
  std::vector<Bytes> bytes_;
};

/// What `std::vector::at` throws.
[[noreturn]] inline void throw_out_of_range(std::size_t index, std::size_t size) {
  char message[96];
  std::snprintf(message, sizeof message, "index %zu is outside a vector of size %zu", index, size);
  throw std::out_of_range(message);
}

}  // namespace adjoin

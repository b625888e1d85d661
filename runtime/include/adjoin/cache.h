#pragma once

#include <adjoin/pool.h>

#include <cstring>

#include <cstddef>

namespace adjoin {

/// An array that a forward sweep fills and a backward sweep reads. It starts uninitialised.
template <class T>
class Cache {
 public:
  /// Holds the product of `lengths` elements.
  template <class... Lengths>
  explicit Cache(Lengths... lengths)
      : block_(detail::pool().take(detail::array_bytes(sizeof(T), lengths...))) {}
  /// Likewise, for the loop at this place in the source.
  template <class... Lengths>
  explicit Cache(const char* loop, Lengths... lengths)
      : block_(detail::pool().take(detail::array_bytes(sizeof(T), lengths...), loop)) {}
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache() { detail::pool().give_back(block_); }

  T* data() const { return reinterpret_cast<T*>(block_->begin()); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  detail::Block* block_;
};

/// A cache that starts as zeros, as the shadow of a cache does.
template <class T>
class ZeroedCache : public Cache<T> {
 public:
  template <class... Lengths>
  explicit ZeroedCache(Lengths... lengths) : Cache<T>(lengths...) {
    std::memset(static_cast<void*>(this->data()), 0, detail::array_bytes(sizeof(T), lengths...));
  }
  template <class... Lengths>
  explicit ZeroedCache(const char* loop, Lengths... lengths) : Cache<T>(loop, lengths...) {
    std::memset(static_cast<void*>(this->data()), 0, detail::array_bytes(sizeof(T), lengths...));
  }
};

}  // namespace adjoin

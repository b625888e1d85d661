// Caches and shadows in device memory. `cudaMalloc` and `cudaFree` take longer than most kernels,
// so each thread keeps the blocks that it has used, until `release_memory`.
#pragma once

#include <adjoin/kernels/launches.h>
#include <adjoin/pool.h>
#include <adjoin/tape.h>

#include <map>
#include <tuple>
#include <type_traits>

namespace adjoin {
namespace cuda {

enum class Space : unsigned char { Device, Managed, Pinned };

}  // namespace cuda

namespace detail {

struct DeviceBlock {
  void* memory;
  std::size_t capacity;
  int device;
  cuda::Space space;
};

class DevicePool {
 public:
  DevicePool() {
    release_device_memory = [] { of_this_thread().release(); };
  }
  DevicePool(const DevicePool&) = delete;
  DevicePool& operator=(const DevicePool&) = delete;
  ~DevicePool() { release(); }

  static DevicePool& of_this_thread() {
    thread_local DevicePool blocks;
    return blocks;
  }

  /// Memory that the caller frees itself. Idle blocks make way for it.
  void* allocate(std::size_t bytes, cuda::Space space) {
    void* memory = nullptr;
    const auto attempt = [&] {
      return bytes == 0                      ? cudaSuccess
             : space == cuda::Space::Device  ? cudaMalloc(&memory, bytes)
             : space == cuda::Space::Managed ? cudaMallocManaged(&memory, bytes)
                                             : cudaMallocHost(&memory, bytes);
    };
    if (attempt() == cudaSuccess) return memory;
    static_cast<void>(cudaGetLastError());
    release();
    check_cuda(attempt(), "allocating " + std::to_string(bytes) + " bytes for the device");
    return memory;
  }

  /// An idle block of at most twice the size, or else a new one.
  DeviceBlock take(std::size_t bytes, cuda::Space space) {
    int device = 0;
    check_cuda(cudaGetDevice(&device), "cudaGetDevice");
    const auto found = idle_.lower_bound({device, space, bytes});
    if (found != idle_.upper_bound({device, space, 2 * bytes}))
      return idle_.extract(found).mapped();
    // Dropping a block that has become too small keeps their number from growing with each size.
    if (found != idle_.lower_bound({device, space, bytes / 2}))
      destroy(idle_.extract(std::prev(found)).mapped());
    return {allocate(bytes, space), bytes, device, space};
  }

  /// Like `cudaFree`, it waits for the work that may be using the block, on any stream.
  void give_back(const DeviceBlock& block) noexcept {
    if (block.memory == nullptr) return;
    static_cast<void>(cudaDeviceSynchronize());
    idle_.emplace(Key{block.device, block.space, block.capacity}, block);
  }

  void release() noexcept {
    for (const auto& [key, block] : idle_) destroy(block);
    idle_.clear();
  }

 private:
  using Key = std::tuple<int, cuda::Space, std::size_t>;

  static void destroy(const DeviceBlock& block) noexcept {
    static_cast<void>(block.space == cuda::Space::Pinned ? cudaFreeHost(block.memory)
                                                         : cudaFree(block.memory));
  }

  std::multimap<Key, DeviceBlock> idle_;
};

/// Holds a block of the pool. All zeros is one that holds none.
struct HeldBlock {
  DeviceBlock block{};

  HeldBlock() = default;
  HeldBlock(const HeldBlock&) = delete;
  HeldBlock& operator=(const HeldBlock&) = delete;
  ~HeldBlock() { DevicePool::of_this_thread().give_back(block); }

  void* take(std::size_t bytes, cuda::Space space) {
    block = DevicePool::of_this_thread().take(bytes, space);
    return block.memory;
  }
};

template <class T, class... Lengths>
std::size_t device_bytes(Lengths... lengths) {
  return array_bytes(sizeof(std::conditional_t<std::is_void_v<T>, char, T>), lengths...);
}

/// The zeros are there for work on any stream.
template <class T>
T* cleared(T* memory, std::size_t bytes) {
  if (bytes == 0) return memory;
  check_cuda(cudaMemset(memory, 0, bytes), "cudaMemset");
  check_cuda(cudaStreamSynchronize(nullptr), "work on the device");
  return memory;
}

}  // namespace detail

namespace cuda {

/// An array of the product of `lengths` elements, which starts uninitialised.
template <class T, Space Where = Space::Device>
class Array {
 public:
  template <class... Lengths>
  explicit Array(Lengths... lengths) {
    held_.take(detail::device_bytes<T>(lengths...), Where);
  }

  T* data() const { return static_cast<T*>(held_.block.memory); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  detail::HeldBlock held_;
};

template <class T, Space Where = Space::Device>
class ZeroedArray : public Array<T, Where> {
 public:
  template <class... Lengths>
  explicit ZeroedArray(Lengths... lengths) : Array<T, Where>(lengths...) {
    detail::cleared(this->data(), detail::device_bytes<T>(lengths...));
  }
};

/// Memory that lives as long as `tape`.
template <class T, Space Where = Space::Device, class... Lengths>
T* allocate(Tape& tape, Lengths... lengths) {
  return static_cast<T*>(
      tape.allocate_blank<detail::HeldBlock>(1)->take(detail::device_bytes<T>(lengths...), Where));
}

template <class T, Space Where = Space::Device, class... Lengths>
T* allocate_zeros(Tape& tape, Lengths... lengths) {
  return detail::cleared(allocate<T, Where>(tape, lengths...), detail::device_bytes<T>(lengths...));
}

/// Memory for `cudaFree` or `cudaFreeHost`.
template <class T, Space Where = Space::Device>
T* new_array(std::size_t length) {
  return static_cast<T*>(
      detail::DevicePool::of_this_thread().allocate(detail::device_bytes<T>(length), Where));
}

template <class T, Space Where = Space::Device>
T* new_zeros(std::size_t length) {
  return detail::cleared(new_array<T, Where>(length), detail::device_bytes<T>(length));
}

}  // namespace cuda
}  // namespace adjoin

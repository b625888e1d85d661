// `cudaMemcpy` and `cudaMemset` in elements, and their transpose, which adds. Either side may be
// any kind of memory. A null shadow holds zeros, and takes nothing.
#pragma once

#include <adjoin/kernels/device_memory.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace adjoin {
namespace detail {

inline cudaMemoryType kind_of_memory(const void* pointer) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, pointer), "cudaPointerGetAttributes");
  return attributes.type;
}

inline void wait_for(cudaStream_t stream) {
  check_cuda(cudaStreamSynchronize(stream), "work on the device");
}

inline void clear_bytes(void* to, std::size_t bytes, cudaStream_t stream, bool may_return_early) {
  if (to == nullptr || bytes == 0) return;
  const cudaMemoryType kind = kind_of_memory(to);
  if (kind == cudaMemoryTypeUnregistered) {
    wait_for(stream);
    std::memset(to, 0, bytes);
    return;
  }
  check_cuda(cudaMemsetAsync(to, 0, bytes, stream), "cudaMemset");
  if (!may_return_early && kind != cudaMemoryTypeDevice) wait_for(stream);
}

#ifdef __CUDACC__
template <class T>
__global__ void add_elements(T* to, const T* from, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) to[i] += from[i];
}
#endif

template <class T>
void add_numbers(T* to, const T* from, std::size_t count) {
  const std::size_t bytes = count * sizeof(T);
  const auto copy = [bytes](T* target, const T* source) {
    check_cuda(cudaMemcpy(target, source, bytes, cudaMemcpyDefault), "cudaMemcpy");
  };
  const bool is_to_device = kind_of_memory(to) == cudaMemoryTypeDevice;
#ifdef __CUDACC__
  if (is_to_device) {
    HeldBlock staged;
    if (kind_of_memory(from) != cudaMemoryTypeDevice) {
      copy(static_cast<T*>(staged.take(bytes, cuda::Space::Device)), from);
      from = static_cast<T*>(staged.block.memory);
    }
    constexpr unsigned block = 256;
    add_elements<<<static_cast<unsigned>((count - 1) / block + 1), block>>>(to, from, count);
    return cuda::check_launch("cudaMemcpy");
  }
#endif
  std::vector<T> terms(count), sums(is_to_device ? count : 0);
  copy(terms.data(), from);
  wait_for(nullptr);  // A copy between two places on the host need not have.
  if (is_to_device) copy(sums.data(), to);
  T* target = is_to_device ? sums.data() : to;
  for (std::size_t i = 0; i < count; ++i) target[i] += terms[i];
  if (is_to_device) copy(to, target);
}

template <class T>
struct Identity {
  using Type = T;
};

}  // namespace detail

namespace cuda {

template <class T>
void clear(T* to, std::size_t count) {
  detail::clear_bytes(to, detail::device_bytes<T>(count), nullptr, false);
}

template <class T>
void clear_async(T* to, std::size_t count, cudaStream_t stream) {
  detail::clear_bytes(to, detail::device_bytes<T>(count), stream, true);
}

template <class T>
void copy(T* to, const typename detail::Identity<T>::Type* from, std::size_t count) {
  if (from == nullptr) return clear(to, count);
  if (to != nullptr)
    detail::check_cuda(cudaMemcpy(to, from, detail::device_bytes<T>(count), cudaMemcpyDefault),
                       "cudaMemcpy");
}

template <class T>
void copy_async(T* to, const typename detail::Identity<T>::Type* from, std::size_t count,
                cudaStream_t stream) {
  if (from == nullptr) return clear_async(to, count, stream);
  if (to != nullptr)
    detail::check_cuda(
        cudaMemcpyAsync(to, from, detail::device_bytes<T>(count), cudaMemcpyDefault, stream),
        "cudaMemcpyAsync");
}

/// Adds `count` objects that are made of `Number`s, on the default stream. What it adds to the
/// integers of a shadow means nothing.
template <class Number = void, class T>
void add(T* to, const typename detail::Identity<T>::Type* from, std::size_t count) {
  using Part = std::conditional_t<std::is_void_v<Number>, T, Number>;
  if (to == nullptr || from == nullptr || count == 0) return;
  detail::add_numbers(reinterpret_cast<Part*>(to), reinterpret_cast<const Part*>(from),
                      count * (sizeof(T) / sizeof(Part)));
}

}  // namespace cuda
}  // namespace adjoin

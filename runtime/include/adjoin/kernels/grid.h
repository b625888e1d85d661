// A thread's place in its grid, and the lengths of the loops that kernels run.
#pragma once

#include <adjoin/checks.h>

#include <limits>

namespace adjoin {
namespace detail {

constexpr unsigned warp_lanes = 32;
constexpr unsigned whole_warp = 0xffffffff;

__device__ inline unsigned block_threads() { return blockDim.x * blockDim.y * blockDim.z; }

__device__ inline unsigned thread_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline unsigned lane_in_warp() { return thread_in_block() % warp_lanes; }

/// Prints `message` and ends the kernel.
__device__ inline void stop([[maybe_unused]] const char* message) {
#ifdef __CUDA_ARCH__
  stop_kernel(message);
#endif
}

}  // namespace detail

namespace cuda {

__device__ inline long thread_count() {
  return long{gridDim.x} * gridDim.y * gridDim.z * detail::block_threads();
}

__device__ inline long thread_number() {
  const long block = (long{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  return block * detail::block_threads() + detail::thread_in_block();
}

/// Whether this is the one thread that runs the checks whose answer is the same in all.
__device__ inline bool checks_arguments() {
  return (threadIdx.x | threadIdx.y | threadIdx.z | blockIdx.x | blockIdx.y | blockIdx.z) == 0;
}

/// Takes the product of the extents along which a kernel's threads would all do the same.
__device__ inline void check_unused_axes(unsigned extents) {
  if (extents != 1)
    detail::stop(
        "adjoin: a derivative's launch has an extent along an axis that its kernel never reads\n");
}

/// The iterations of `for (i = start; i < end; i += stride)`.
template <class T>
__host__ __device__ constexpr T steps(T start, T end, T stride) {
  return start < end ? (end - start - 1) / stride + 1 : 0;
}

/// Those of `for (i = start; i > floor; i /= 2)`.
template <class T>
__host__ __device__ constexpr int halvings(T start, T floor) {
  int count = 0;
  for (; start > floor; start /= 2) ++count;
  return count;
}

/// Those of `for (i = start; i < end; i *= 2)`.
template <class T>
__host__ __device__ constexpr int doublings(T start, T end) {
  return start < end ? cuda::halvings<T>((end - 1) / start, 0) : 0;
}

/// The part of `std::numeric_limits` that generated code uses, for the device too.
template <class T>
class Limits {
  static constexpr T least = std::numeric_limits<T>::min();
  static constexpr T infinite = std::numeric_limits<T>::infinity();
  static constexpr T undefined = std::numeric_limits<T>::quiet_NaN();

 public:
  __host__ __device__ static constexpr T min() { return least; }
  __host__ __device__ static constexpr T infinity() { return infinite; }
  __host__ __device__ static constexpr T quiet_NaN() { return undefined; }
};

}  // namespace cuda
}  // namespace adjoin

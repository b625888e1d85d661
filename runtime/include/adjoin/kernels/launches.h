// A launch that fails does nothing, which in a derivative would be a wrong answer. These throw.
#pragma once

#include <adjoin/checks.h>
#include <cuda_runtime.h>

#include <cstddef>
#include <string>

namespace adjoin {
namespace detail {

inline void check_cuda(cudaError_t status, const std::string& action) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // It has been reported, and must not be again.
  throw Error(action + " failed: " + cudaGetErrorString(status));
}

}  // namespace detail

namespace cuda {

/// Waits for all work on the device.
inline void synchronize() {
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) detail::check_cuda(status, "work on the device");
}

/// Follows the launch of `kernel` or its derivative, with those extents of its grid that may be
/// zero. CUDA refuses an empty grid, which has no work and no derivative.
template <class... Blocks>
void check_launch(const char* kernel, Blocks... blocks) {
  const cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess && ((blocks != 0) && ...))
    detail::check_cuda(status, std::string("launching '") + kernel + "' in a derivative");
}

#ifdef __CUDACC__
/// With its shadows, dynamic shared memory may pass what a kernel gets without asking. If the
/// device has too little, the launch says so.
template <class Kernel>
void allow_shared(Kernel* kernel, std::size_t bytes, std::size_t static_bytes = 0) {
  constexpr std::size_t always_allowed = 47 << 10;  // Leaves room for `add_across_block`.
  if (static_bytes + bytes > always_allowed &&
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                           static_cast<int>(bytes)) != cudaSuccess)
    static_cast<void>(cudaGetLastError());
}
#endif

}  // namespace cuda
}  // namespace adjoin

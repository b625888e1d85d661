// Temporary device memory for the calls of cuBLAS and cuFFT that derivatives make.
#pragma once

#include <adjoin/checks.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <string>

namespace adjoin::detail {

inline void require_success(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the user's next check would report it again.
  throw Error(std::string(call) + " failed with " + cudaGetErrorName(status) + ": " +
              cudaGetErrorString(status));
}

inline int current_gpu() {
  int ordinal = 0;
  require_success(cudaGetDevice(&ordinal), "cudaGetDevice");
  return ordinal;
}

/// Numbers that are not set. They last until the stream has done the work that it is given while
/// this object lives, so nothing has to wait.
template <class Real>
class StreamScratch {
 public:
  StreamScratch(std::ptrdiff_t count, cudaStream_t stream) : stream_(stream) {
    if (count > 0)
      require_success(cudaMallocAsync(&memory_, sizeof(Real) * count, stream), "cudaMallocAsync");
  }
  StreamScratch(const StreamScratch&) = delete;
  StreamScratch& operator=(const StreamScratch&) = delete;
  ~StreamScratch() {
    if (memory_ != nullptr) cudaFreeAsync(memory_, stream_);
  }

  Real* data() const { return static_cast<Real*>(memory_); }

 private:
  cudaStream_t stream_;
  void* memory_ = nullptr;
};

}  // namespace adjoin::detail

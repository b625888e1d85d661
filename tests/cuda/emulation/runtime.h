#pragma once

#include <cuda_runtime_api.h>

#include <functional>

namespace emulation {

/// `run_call` for CUDA's runtime, which also keeps the thread's last error.
cudaError_t runtime_call(const char* function, const std::function<void()>& body,
                         cudaError_t generic_failure = cudaErrorUnknown);
void require_stream(cudaStream_t stream);

/// Set by a kernel that traps. From then on, every call of the runtime fails with it.
cudaError_t& sticky_error();

}  // namespace emulation

// What the emulated routines of cuBLAS share.
#pragma once

#include <cublas_v2.h>

#include "tests/cuda/emulation/machine.h"

struct cublasContext : emulation::Handle {  // NOLINT(readability-identifier-naming)
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cudaStream_t stream = nullptr;
};

namespace emulation::cublas {

constexpr int invalid = CUBLAS_STATUS_INVALID_VALUE;

/// `run_call`, for a function that takes a handle. One that has been destroyed is refused.
cublasStatus_t call(const char* function, cublasHandle_t handle, const std::function<void()>& body);

inline void require_host_scalar(cublasHandle_t handle, const void* scalar) {
  require(handle->pointer_mode == CUBLAS_POINTER_MODE_HOST, CUBLAS_STATUS_NOT_SUPPORTED,
          "scalars on the device are not emulated");
  require(attributes_of(scalar).type != cudaMemoryTypeDevice, invalid, "scalars are on the host");
}

template <class Number>
Number read_scalar(cublasHandle_t handle, const void* scalar) {
  require_host_scalar(handle, scalar);
  return *static_cast<const Number*>(scalar);
}

inline void require_array(const void* array, std::size_t bytes, std::size_t alignment) {
  require(bytes == 0 || is_usable(array, bytes, alignment), invalid,
          "an array is pageable, misaligned or too short");
}

}  // namespace emulation::cublas

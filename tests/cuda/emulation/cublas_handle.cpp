#include "tests/cuda/emulation/cublas_handle.h"

#include <set>

using namespace emulation;
using namespace emulation::cublas;

namespace {

std::set<cublasHandle_t>& handles() {
  static auto* const all = new std::set<cublasHandle_t>;
  return *all;
}

}  // namespace

cublasStatus_t emulation::cublas::call(const char* function, cublasHandle_t handle,
                                       const std::function<void()>& body) {
  return static_cast<cublasStatus_t>(run_call(function, CUBLAS_STATUS_EXECUTION_FAILED, [&] {
    require(handles().contains(handle), CUBLAS_STATUS_NOT_INITIALIZED, "there is no such handle");
    body();
  }));
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return static_cast<cublasStatus_t>(run_call("cublasCreate", CUBLAS_STATUS_EXECUTION_FAILED, [&] {
    handles().insert(*handle = new cublasContext);
  }));
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  return static_cast<cublasStatus_t>(run_call("cublasDestroy", 0, [&] {
    if (handles().erase(handle) == 0) crash("a handle was destroyed that does not exist");
    delete handle;
  }));
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return call("cublasSetStream", handle, [&] {
    handle->set_stream(stream, invalid);
    handle->stream = stream;
  });
}

cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream) {
  return call("cublasGetStream", handle, [&] { *stream = handle->stream; });
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  return call("cublasSetPointerMode", handle, [&] { handle->pointer_mode = mode; });
}

cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return call("cublasGetPointerMode", handle, [&] { *mode = handle->pointer_mode; });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return call(__func__, handle, [&] { handle->math = mode; });
}

const char* cublasGetStatusName(cublasStatus_t /*status*/) { return "an emulated cublasStatus_t"; }

const char* cublasGetStatusString(cublasStatus_t /*status*/) { return last_reason(); }

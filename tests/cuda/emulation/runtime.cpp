// CUDA's runtime.
#include "tests/cuda/emulation/runtime.h"

#include <cstring>
#include <map>
#include <utility>

#include "tests/cuda/emulation/machine.h"

using namespace emulation;

namespace {

thread_local cudaError_t last_error = cudaSuccess;
int pending_frees = 0;

void require_device(int device) {
  require(device >= 0 && device < settings().devices, cudaErrorInvalidDevice, "no such device");
}

/// As on an A100.
int attribute_of(cudaDeviceAttr attribute) {
  const std::map<cudaDeviceAttr, int> values = {
      {cudaDevAttrManagedMemory, settings().has_managed_memory},
      {cudaDevAttrMemoryPoolsSupported, 1},
      {cudaDevAttrComputeCapabilityMajor, 8},
      {cudaDevAttrComputeCapabilityMinor, 0},
      {cudaDevAttrMultiProcessorCount, 108},
      {cudaDevAttrWarpSize, 32},
      {cudaDevAttrMaxThreadsPerBlock, 1024},
      {cudaDevAttrMaxThreadsPerMultiProcessor, 2048},
      {cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, 163 << 10}};
  require(values.contains(attribute), cudaErrorInvalidValue, "it is not emulated");
  return values.at(attribute);
}

void* allocate_on_device(std::size_t bytes) {
  // Blocks that `cudaFreeAsync` has yet to free may make room.
  if (pending_frees > 0 && device_bytes() + bytes > settings().memory) drain_all();
  return bytes == 0 ? nullptr : allocate(bytes, cudaMemoryTypeDevice);
}

cudaError_t free_block(const char* function, void* memory) {
  const auto free = [&] {
    drain_all();
    if (memory && attributes_of(memory).device != current_device()) record("foreign free");
    if (memory && !release(memory)) crash("memory was freed that is no block");
  };
  return runtime_call(function, free, cudaSuccess);
}

}  // namespace

cudaError_t emulation::runtime_call(const char* function, const std::function<void()>& body,
                                    cudaError_t generic_failure) {
  auto status = has_shut_down()
                    ? cudaErrorCudartUnloading
                    : static_cast<cudaError_t>(run_call(function, generic_failure, body));
  if (sticky_error() != cudaSuccess) {
    status = sticky_error();
    last_reason() = "a kernel has trapped";
  }
  if (status != cudaSuccess) last_error = status;
  return status;
}

void emulation::require_stream(cudaStream_t stream) {
  require(is_current(stream), cudaErrorInvalidResourceHandle,
          "the stream is not one of the current device");
}

cudaError_t& emulation::sticky_error() {
  static cudaError_t error = cudaSuccess;
  return error;
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, sticky_error()); }

cudaError_t cudaPeekAtLastError() { return last_error; }

const char* cudaGetErrorName(cudaError_t error) {
#define NAME(error) \
  case error:       \
    return #error
  switch (error) {
    NAME(cudaSuccess);
    NAME(cudaErrorAssert);
    NAME(cudaErrorIllegalAddress);
    NAME(cudaErrorInvalidConfiguration);
    NAME(cudaErrorInvalidValue);
    NAME(cudaErrorLaunchFailure);
    NAME(cudaErrorMemoryAllocation);
    default:
      return "an emulated cudaError_t";
  }
#undef NAME
}

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaSuccess ? "no error" : last_reason();
}

cudaError_t cudaGetDeviceCount(int* count) {
  return runtime_call(__func__, [&] {
    require(settings().devices > 0, cudaErrorNoDevice, "no CUDA-capable device is detected");
    *count = settings().devices;
  });
}

cudaError_t cudaGetDevice(int* device) {
  return runtime_call(__func__, [&] { *device = current_device(); });
}

cudaError_t cudaSetDevice(int device) {
  return runtime_call(__func__, [&] {
    require_device(device);
    current_device() = device;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return runtime_call(__func__, [&] {
    require_device(device);
    *value = attribute_of(attribute);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return runtime_call(__func__, [&] {
    require_device(device);
    *properties = {};
    std::strcpy(properties->name, "an emulated GPU");
    properties->totalGlobalMem = settings().memory;
    properties->managedMemory = attribute_of(cudaDevAttrManagedMemory);
    properties->major = attribute_of(cudaDevAttrComputeCapabilityMajor);
    properties->minor = attribute_of(cudaDevAttrComputeCapabilityMinor);
    properties->multiProcessorCount = attribute_of(cudaDevAttrMultiProcessorCount);
    properties->warpSize = attribute_of(cudaDevAttrWarpSize);
    properties->maxThreadsPerBlock = attribute_of(cudaDevAttrMaxThreadsPerBlock);
    properties->maxThreadsPerMultiProcessor = attribute_of(cudaDevAttrMaxThreadsPerMultiProcessor);
    properties->sharedMemPerBlock = attribute_of(cudaDevAttrMaxSharedMemoryPerBlock);
    properties->sharedMemPerBlockOptin = attribute_of(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  });
}

cudaError_t cudaDeviceSynchronize() { return runtime_call(__func__, drain_all); }

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return runtime_call(__func__, [&] {
    *total = settings().memory;
    *free = *total - device_bytes();
  });
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return runtime_call(__func__, [&] { *memory = allocate_on_device(bytes); });
}

cudaError_t cudaMallocAsync(void** memory, std::size_t bytes, cudaStream_t stream) {
  return runtime_call(__func__, [&] {
    require_stream(stream);
    *memory = allocate_on_device(bytes);
  });
}

cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return cudaMallocHost(memory, bytes);
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  return runtime_call(__func__, [&] { *memory = allocate(bytes, cudaMemoryTypeHost); });
}

cudaError_t cudaMallocManaged(void** memory, std::size_t bytes, unsigned flags) {
  return runtime_call(__func__, [&] {
    require(flags == cudaMemAttachGlobal, cudaErrorInvalidValue, "not every stream could use it");
    *memory = allocate(bytes, cudaMemoryTypeManaged);
  });
}

cudaError_t cudaFree(void* memory) { return free_block(__func__, memory); }

cudaError_t cudaFreeHost(void* memory) { return free_block(__func__, memory); }

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  return runtime_call(__func__, [&] {
    require_stream(stream);
    if (!memory) return;
    ++pending_frees;
    enqueue(stream, [=] {
      if (!release(memory)) crash("memory was freed that is no block");
      --pending_frees;
    });
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  return runtime_call(__func__, [&] { *attributes = attributes_of(address); });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return runtime_call(__func__, [&] { *stream = create_stream(true); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return runtime_call(__func__, [&] { *stream = create_stream(flags != cudaStreamNonBlocking); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return runtime_call(__func__, [&] { destroy_stream(stream); }, cudaSuccess);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  {
    // A failure that it reports is that of work that has ended.
    const auto lock = lock_machine();
    if (is_current(stream)) drain(stream);
  }
  return runtime_call(__func__, [&] { require_stream(stream); });
}

// A program that polls is waiting, and nothing else would make the work run.
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return runtime_call(__func__, [&] {
    require_stream(stream);
    enqueue(stream, [=] {
      expose_device_memory(false);
      function(data);
      expose_device_memory(true);
    });
  });
}

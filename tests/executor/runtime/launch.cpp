// Checks a launch, and puts it in its stream.
#include <cstring>
#include <vector>

#include "tests/cuda/emulation/machine.h"
#include "tests/cuda/emulation/runtime.h"
#include "tests/executor/runtime/grid.h"

namespace executor {
namespace {

using emulation::require;

/// A stack, since the arguments of one launch may make another.
thread_local std::vector<cudaLaunchConfig_t> configurations;

void require_valid(const Kernel& kernel, const cudaLaunchConfig_t& config) {
  const auto fits = [](dim3 size, dim3 limit) {
    return size.x > 0 && size.y > 0 && size.z > 0 && size.x <= limit.x && size.y <= limit.y &&
           size.z <= limit.z;
  };
  const dim3 block = config.blockDim;
  require(fits(config.gridDim, {0x7fffffff, 65535, 65535}), cudaErrorInvalidConfiguration,
          "the grid is empty or too large");
  require(fits(block, {1024, 1024, 64}) && volume(block) <= 1024, cudaErrorInvalidConfiguration,
          "the block is empty or too large");
  require(volume(block) <= kernel.max_threads, cudaErrorInvalidValue,
          "the block exceeds the kernel's launch bounds");
  require(config.dynamicSmemBytes <= kernel.max_dynamic_shared_bytes, cudaErrorInvalidValue,
          "the kernel may not have so much dynamic shared memory");
  emulation::require_stream(config.stream);
}

}  // namespace
}  // namespace executor

using namespace executor;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                                cudaStream_t stream) {
  configurations.push_back({grid, block, shared_bytes, stream, nullptr, 0});
  return 0;
}

extern "C" cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block,
                                                  std::size_t* shared_bytes, cudaStream_t* stream) {
  const cudaLaunchConfig_t config = configurations.back();
  configurations.pop_back();
  *grid = config.gridDim;
  *block = config.blockDim;
  *shared_bytes = config.dynamicSmemBytes;
  *stream = config.stream;
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming)

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub,
                                void** arguments) {
  return emulation::runtime_call("cudaLaunchKernel", [&] {
    const Kernel& kernel = kernel_for(stub);
    require_valid(kernel, *config);
    require(config->numAttrs == 0, cudaErrorNotSupported, "attributes are not emulated");

    struct alignas(64) Chunk {
      std::byte bytes[64];
    };
    std::vector<std::vector<Chunk>> copies;
    for (const std::size_t bytes : kernel.parameter_bytes)
      std::memcpy(copies.emplace_back(bytes / sizeof(Chunk) + 1).data(), *arguments++, bytes);

    emulation::record("kernel");
    emulation::enqueue(config->stream, [&kernel, config = *config, copies]() mutable {
      if (emulation::sticky_error() != cudaSuccess) return;
      std::vector<void*> addresses;
      for (auto& copy : copies) addresses.push_back(copy.data());
      run_grid(
          {kernel, config.gridDim, config.blockDim, config.dynamicSmemBytes, addresses.data()});
    });
  });
}

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  const cudaLaunchConfig_t config = {grid, block, shared_bytes, stream, nullptr, 0};
  return cudaLaunchKernelExC(&config, stub, arguments);
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  return emulation::runtime_call(__func__, [&] {
    Kernel& kernel = kernel_for(stub);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) return;  // Only a hint.
    require(attribute == cudaFuncAttributeMaxDynamicSharedMemorySize, cudaErrorInvalidValue,
            "it is not emulated");
    require(value >= 0 && kernel.static_shared_bytes + value <= highest_shared_limit,
            cudaErrorInvalidValue, "a block cannot have so much shared memory");
    kernel.max_dynamic_shared_bytes = value;
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  return emulation::runtime_call(__func__, [&] {
    const Kernel& kernel = kernel_for(stub);
    *attributes = {};
    attributes->sharedSizeBytes = kernel.static_shared_bytes;
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(kernel.max_dynamic_shared_bytes);
    attributes->maxThreadsPerBlock = static_cast<int>(kernel.max_threads);
  });
}

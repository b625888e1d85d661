// Runs a launch: one block at a time, and in a block one thread at a time until it waits or ends.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <string>

#include "tests/executor/runtime/program.h"

namespace executor {

constexpr int warp_size = 32, max_block_size = 1024;

inline std::size_t volume(dim3 size) { return std::size_t{size.x} * size.y * size.z; }

struct Launch {
  const Kernel& kernel;
  dim3 grid, block;
  std::size_t dynamic_shared_bytes;
  void* const* arguments;
};

void run_grid(const Launch& launch);

// The rest is for what a kernel calls. Threads and blocks go by their linear indices.

const Launch& current_launch();
std::size_t current_block();
int current_thread();
bool is_on_own_stack(const void* address);
/// This block's dynamic shared memory.
Variable dynamic_shared();

/// Pauses this thread until another calls `wake`.
void wait_at(const Site* site);
void wake(int thread);
/// Ends the launch, and makes all later calls of the runtime fail with `error`.
[[noreturn]] void trap(cudaError_t error);

/// A number below `limit`, from the sequence that ADJOIN_EXECUTOR_SEED chooses.
std::uint32_t random_below(std::uint32_t limit);

/// "thread (1, 0, 0) of block (2, 0, 0)".
std::string describe_thread(int thread, std::size_t block);
/// Reports a fault of the kernel, and ends the program with failure.
[[noreturn]] void fail(const std::string& problem);
/// The same, naming this thread and where it is.
[[noreturn]] void fail_at(const Site* site, const std::string& problem);

}  // namespace executor

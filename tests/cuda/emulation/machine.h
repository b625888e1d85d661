// What the four emulated libraries share.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <thread>

#include "tests/cuda/emulation/emulation.h"

namespace emulation {

/// A call's reason to fail.
struct Refusal {
  int status;
  const char* reason;
};

inline void require(bool holds, int status, const char* reason) {
  if (!holds) throw Refusal{status, reason};
}

std::unique_lock<std::recursive_mutex> lock_machine();
/// Runs the body of a library function alone, and returns its status. An injected failure is
/// `generic_failure` unless the test chose another; a function that gives 0 never has one.
int run_call(const char* function, int generic_failure, const std::function<void()>& body);
/// Why this thread's last call failed.
const char*& last_reason();
[[noreturn]] void crash(const char* reason);
void record(const std::string& event);

/// CUDA's current device for this thread.
int& current_device();

/// Counts in `live_objects`. Destroying one after the driver has shut down is a crash.
struct Object {
  Object();
  Object(const Object&) = delete;
  ~Object();
};
bool has_shut_down();

void* allocate(std::size_t bytes, cudaMemoryType type);
/// Makes a `__device__` or `__constant__` variable count as a block.
void adopt(void* variable, std::size_t bytes);
/// Returns false if `memory` is not the start of a block.
bool release(void* memory);
/// The block that holds this address, or else nothing.
std::span<std::byte> block_around(const void* address);
cudaPointerAttributes attributes_of(const void* address);
/// Whether the current device can use all of these bytes, and they are aligned.
bool is_usable(const void* array, std::size_t bytes, std::size_t alignment);
bool overlap(const void* a, std::size_t a_bytes, const void* b, std::size_t b_bytes);
/// Device memory faults when it is touched, except while work runs.
void expose_device_memory(bool is_exposed);
/// Fills memory with what is a NaN in either precision.
void poison(void* memory, std::size_t bytes);

cudaStream_t create_stream(bool waits_for_default);
void destroy_stream(cudaStream_t stream);
/// Whether it is the default stream or a living one of the current device.
bool is_current(cudaStream_t stream);
void enqueue(cudaStream_t stream, std::function<void()> work);
void drain(cudaStream_t stream);
void drain_all();

struct Queue;
/// The work that a stream has been given up to some moment.
struct Mark {
  std::shared_ptr<Queue> queue;
  std::size_t steps = 0;
};
Mark mark(cudaStream_t stream);
/// Makes the stream's later work wait.
void enqueue_wait(cudaStream_t stream, const Mark& awaited);
void drain(const Mark& awaited);

/// A library's handle or plan, which belongs to a device and serves one thread at a time.
class Handle {
 public:
  ~Handle();

  /// These refuse with `misuse`.
  void set_stream(cudaStream_t stream, int misuse);
  void submit(std::function<void()> work, int misuse);

 private:
  Object counted_;
  int device_ = current_device();
  cudaStream_t stream_ = nullptr;
  std::thread::id user_;
  int pending_ = 0;
};

}  // namespace emulation

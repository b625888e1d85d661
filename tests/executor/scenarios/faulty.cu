// Programs that the executor must stop. The comment `// name: words` marks a line that the report
// of scenario `name` must cite, and words that it must hold.
#include <vector>

#include "scenario.h"

/// A kernel of two blocks of 64 threads, with an array of 128 in global memory and of 64 in shared.
#define FAULTY(name)                                           \
  __device__ void name##_body(double* x, double* tile, int t); \
  __global__ void name##_kernel(double* x) {                   \
    __shared__ double tile[64];                                \
    name##_body(x, tile, threadIdx.x);                         \
  }                                                            \
  SCENARIO(name) {                                             \
    name##_kernel<<<2, 64, 16>>>(managed<double>(128));        \
    finish();                                                  \
  }                                                            \
  __device__ void name##_body(double* x, double* tile, int t)

FAULTY(missing_atomic) {
  if (t == 0) x[0] += 1;  // missing_atomic: race on global memory
}

FAULTY(different_stores) {
  tile[0] = t;  // different_stores: race on shared memory
}

FAULTY(atomic_and_read) {
  atomicAdd(x, 1.0);                     // atomic_and_read: atomic by thread
  if (t == 5) x[1 + blockIdx.x] = x[0];  // atomic_and_read: read by thread (5, 0, 0)
}

FAULTY(read_before_barrier) {
  tile[t] = t;                            // read_before_barrier: race on shared memory
  x[blockIdx.x * 64 + t] = tile[63 - t];  // read_before_barrier: read by
}

FAULTY(write_before_barrier) {
  tile[t] = t;
  __syncthreads();
  x[blockIdx.x * 64 + t] = tile[0];  // write_before_barrier: read by
  if (t == 0) tile[0] = 1;           // write_before_barrier: write by thread (0, 0, 0)
}

FAULTY(barrier_between_blocks) {
  if (blockIdx.x == 0) x[t] = 1;  // barrier_between_blocks: of block (0, 0, 0)
  __syncthreads();
  if (blockIdx.x == 1) tile[t] = x[t];  // barrier_between_blocks: of block (1, 0, 0)
}

FAULTY(outside_warp_mask) {
  tile[t] = t;  // outside_warp_mask: race on shared memory
  __syncwarp(t & 16 ? 0xffff0000 : 0xffff);
  x[blockIdx.x * 64 + t] = tile[t ^ 16];
}

FAULTY(overlapping_sizes) {
  if (t == 0) tile[0] = 1;                           // overlapping_sizes: race on shared memory
  if (t == 1) reinterpret_cast<char*>(tile)[3] = 1;  // overlapping_sizes: write by
}

FAULTY(stale_cache) {
  double* own = x + blockIdx.x * 64 + t;
  *own = 1;
  tile[t] = __ldg(own);  // stale_cache: __ldg by
}

__device__ void wait_for_all() { __syncthreads(); }

FAULTY(divergent_barrier) {
  if (t < 32)
    wait_for_all();
  else
    __syncthreads_or(t);  // divergent_barrier: divergent barrier
}

FAULTY(absent_lane) {
  if (t != 7) tile[t] = __shfl_down_sync(0xffffffff, 1.0, 1);  // absent_lane: deadlock
  __syncthreads();                                             // absent_lane: wait at
}

FAULTY(not_in_own_mask) {
  __syncwarp(1);  // not_in_own_mask: missing from its own mask
}

FAULTY(past_global) {
  x[blockIdx.x * 64 + t + 1] = 0;  // past_global: offset 1024 of an allocation (1024 bytes)
}

FAULTY(before_shared) {
  tile[t - 1] = 0;  // before_shared: offset -8 of
}

FAULTY(past_dynamic_shared) {
  extern __shared__ double two[];
  if (t < 3) two[t] = 0;  // past_dynamic_shared: offset 16 of dynamic shared memory (16 bytes)
}

FAULTY(past_local) {
  double saved[63];
  saved[t] = 0;  // past_local: offset 504 of a local variable
}

FAULTY(misaligned) {
  tile[t] = reinterpret_cast<double2*>(x + t % 2)->x;  // misaligned: a multiple of 16
}

FAULTY(local_atomic) {
  double sum = 0;
  atomicAdd(&sum, 1.0);  // local_atomic: atomic on local memory
}

__constant__ double table[64];

FAULTY(constant_write) {
  table[t] = 1;  // constant_write: a write to constant memory, table
}

__global__ void clear(double* x) {
  *x = 0;  // host_memory: host memory  // freed_memory: freed
}

SCENARIO(host_memory) {
  std::vector<double> x(1);
  clear<<<1, 1>>>(x.data());
  finish();
}

SCENARIO(freed_memory) {
  double* x = managed<double>(1);
  clear<<<1, 1>>>(x);
  CHECK_CUDA(cudaFreeAsync(x, nullptr));
  finish();
  managed<double>(1);
  clear<<<1, 1>>>(x);
  finish();
}

SCENARIO(device_memory_on_host) {
  double* x = nullptr;
  CHECK_CUDA(cudaMalloc(&x, sizeof(double)));
  CHECK(*x != 0);
}

#include <adjoin/adjoin.h>
#include <cuda_fp16.h>

#define REVERSE(qualifier, f) \
  ADJOIN_REVERSE(f, x)              \
  qualifier void f##_reverse(float* x, float* dx, int n)

__global__ void assembly(float* x, int) {
  asm("ex2.approx.f32 %0, %1;" : "=f"(x[0]) : "f"(x[1]));  // error: inline assembly
}
REVERSE(__global__, assembly);

__global__ void bits(float* x, int) {
  x[0] = __int_as_float(__float_as_int(x[1]) + 1);  // error: bits of a floating value
}
REVERSE(__global__, bits);

__global__ void halves(float* x, int) {
  x[0] = __half2float(__float2half(x[1]));  // error: __float2half
}
REVERSE(__global__, halves);

__global__ void old_value(float* x, int) {
  x[1] = atomicAdd(x, 1.0F);  // error: result is used
}
REVERSE(__global__, old_value);

__global__ void exchanges(float* x, int) {
  atomicExch(x, x[1]);  // error: atomicExch
}
REVERSE(__global__, exchanges);

__global__ void fences(float* x, int) {
  x[blockIdx.x] *= 2;
  __threadfence();  // error: wait for one another
}
REVERSE(__global__, fences);

__global__ void named_barrier(float* x, int) {
  x[threadIdx.x] *= 2;
  asm volatile("bar.sync 1, 64;");  // error: wait for one another
}
REVERSE(__global__, named_barrier);

__global__ void between_blocks(float* x, int n) {
  x[blockIdx.x] = static_cast<volatile float*>(x)[n];  // error: volatile access to global memory
}
REVERSE(__global__, between_blocks);

__global__ void unbounded(float* x, int n) {
  float u = x[threadIdx.x];
  for (int i = 0; i < n; ++i) u = sinf(u);  // error: no bound known at compile time
  x[threadIdx.x] = u;
}
REVERSE(__global__, unbounded);

__global__ void too_long(float* x, int) {
  float u = x[threadIdx.x];
  for (int i = 0; i < 100000; ++i) u = sinf(u);  // error: more than 16384 bytes
  x[threadIdx.x] = u;
}
REVERSE(__global__, too_long);

__global__ void large_tile(float* x, int n) {
  __shared__ float tile[8000];  // error: 64000 bytes of static shared memory
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[n];
}
REVERSE(__global__, large_tile);

__device__ float power(float x, int n) { return n == 0 ? 1 : x * power(x, n - 1); }
__global__ void recurses(float* x, int n) {
  x[0] = power(x[0], n);  // error: recursion on the device
}
REVERSE(__global__, recurses);

__constant__ float factor;
__global__ void uses_constant(float* x) { x[0] *= factor; }
void sets_constant(float* x, int) {
  cudaMemcpyToSymbol(factor, x, 4, 0, cudaMemcpyDeviceToDevice);  // error: __constant__
  uses_constant<<<1, 1>>>(x);
}
REVERSE(, sets_constant);

__global__ void elsewhere(float* x);
void launches_unknown(float* x, int) {
  elsewhere<<<1, 1>>>(x);  // error: no visible body
  uses_constant<<<1, 1>>>(x);
}
REVERSE(, launches_unknown);

void pitched(float* x, int) {
  cudaMemcpy2D(x, 8, x + 4, 8, 4, 2, cudaMemcpyDeviceToDevice);  // error: cudaMemcpy2D
  uses_constant<<<1, 1>>>(x);
}
REVERSE(, pitched);

__global__ void keeps_pointers(float* x, int n) {
  __shared__ float first[32], second[32];  // error: stores pointers
  float* tiles[] = {first, second};
  tiles[n][threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tiles[n][31 - threadIdx.x];
}
void launches_pointers(float* x, int n) { keeps_pointers<<<1, 32>>>(x, n); }
REVERSE(, launches_pointers);

void changes_device(float* x, int n) {
  uses_constant<<<1, 1>>>(x);
  cudaSetDevice(n);  // error: cudaSetDevice
}
REVERSE(, changes_device);

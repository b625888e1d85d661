// Six kernels that stand for most of what people write.
#pragma once

#include <utility>

/// `y[i] = a * tanh(x[i]) * y[i]`, where `a` is the last element of `x`.
__global__ void elementwise(const double* x, double* y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    y[i] = x[n] * tanh(x[i]) * y[i];
}

constexpr int tile = 8;

/// The product of the two n x n matrices in `x`.
__global__ void tiled_product(const double* x, double* y, int n) {
  __shared__ double a[tile][tile], b[tile][tile];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int row = blockIdx.y * tile + ty, column = blockIdx.x * tile + tx;
  double sum = 0;
  for (int t = 0; t < (n + tile - 1) / tile; ++t) {
    a[ty][tx] = row < n && t * tile + tx < n ? x[row * n + t * tile + tx] : 0;
    if (t * tile + ty < n && column < n)
      b[ty][tx] = x[n * n + (t * tile + ty) * n + column];
    else
      b[ty][tx] = 0;
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += a[ty][k] * b[k][tx];
    __syncthreads();
  }
  if (row < n && column < n) y[row * n + column] = sum;
}

__device__ inline double warp_sum(double v) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2)
    v += __shfl_down_sync(0xffffffff, v, offset);
  return v;
}

/// The sum is in the block's first thread.
__device__ inline double block_sum(double v) {
  __shared__ double partial[32];
  const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  v = warp_sum(v);
  if (lane == 0) partial[warp] = v;
  __syncthreads();
  v = threadIdx.x < blockDim.x / warpSize ? partial[lane] : 0;
  if (warp == 0) v = warp_sum(v);
  return v;
}

__global__ void shuffle_reduction(const double* x, double* y, int n) {
  double sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    sum += x[i] * sin(x[i]);
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(y, sum * sum);
}

constexpr int stencil_block = 32;

/// One step of nonlinear diffusion, with the ends held fixed.
__global__ void diffuse(const double* u, double* next, double rate, int n) {
  __shared__ double near[stencil_block + 2];
  const int i = blockIdx.x * blockDim.x + threadIdx.x, t = threadIdx.x + 1;
  near[t] = i < n ? u[i] : 0;
  if (threadIdx.x == 0) near[0] = i > 0 ? u[i - 1] : 0;
  if (threadIdx.x == blockDim.x - 1) near[t + 1] = i + 1 < n ? u[i + 1] : 0;
  __syncthreads();
  if (i >= n) return;
  const bool is_end = i == 0 || i == n - 1;
  next[i] = is_end ? near[t] : near[t] + rate * near[t] * (near[t - 1] - 2 * near[t] + near[t + 1]);
}

/// Diffuses `x` into `y`, at a rate that depends on the last element of `x`.
inline void stencil(const double* x, double* y, int n) {
  double rate = 0;
  cudaMemcpy(&rate, x + n, sizeof rate, cudaMemcpyDeviceToHost);
  double *u = nullptr, *next = nullptr;
  cudaMalloc(&u, n * sizeof(double));
  cudaMalloc(&next, n * sizeof(double));
  cudaMemcpy(u, x, n * sizeof(double), cudaMemcpyDeviceToDevice);
  for (int step = 0; step < 5; ++step) {
    diffuse<<<(n + stencil_block - 1) / stencil_block, stencil_block>>>(u, next, 0.2 * rate, n);
    std::swap(u, next);
  }
  cudaMemcpy(y, u, n * sizeof(double), cudaMemcpyDeviceToDevice);
  cudaFree(u);
  cudaFree(next);
}

__constant__ int gathered[8] = {3, 1, 4, 1, 5, 9, 2, 6};

__global__ void gather(const double* x, double* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const double picked = __ldg(&x[gathered[i % 8] + i / 16]);
  y[i] = picked * picked;
}

constexpr int bodies_per_tile = 32;

/// `x` holds each body's position and mass, and `y` gets its acceleration.
__global__ void n_body(const double* x, double* y, int n) {
  extern __shared__ double others[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int own = i < n ? i : 0;
  const double3 at = make_double3(x[4 * own], x[4 * own + 1], x[4 * own + 2]);
  double3 pull = {0, 0, 0};
  for (int first = 0; first < n; first += blockDim.x) {
    const int j = first + threadIdx.x;
    if (j < n) {
      others[4 * threadIdx.x] = x[4 * j];
      others[4 * threadIdx.x + 1] = x[4 * j + 1];
      others[4 * threadIdx.x + 2] = x[4 * j + 2];
      others[4 * threadIdx.x + 3] = x[4 * j + 3];
    }
    __syncthreads();
    for (int k = 0; k < blockDim.x && first + k < n; ++k) {
      const double3 r = {others[4 * k] - at.x, others[4 * k + 1] - at.y, others[4 * k + 2] - at.z};
      const double inverse = 1 / sqrt(r.x * r.x + r.y * r.y + r.z * r.z + 0.1);
      const double strength = others[4 * k + 3] * inverse * inverse * inverse;
      pull.x += strength * r.x;
      pull.y += strength * r.y;
      pull.z += strength * r.z;
    }
    __syncthreads();
  }
  if (i < n) reinterpret_cast<double3*>(y)[i] = pull;
}

// The product of two square matrices, through tiles in shared memory.
#pragma once

#include <adjoin/adjoin.h>

#include "problem.h"

constexpr int tile = 16;

__global__ void product(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[tile][tile], b_tile[tile][tile];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int row = blockIdx.y * tile + ty, column = blockIdx.x * tile + tx;
  float sum = 0;
  for (int first = 0; first < n; first += tile) {
    a_tile[ty][tx] = row < n && first + tx < n ? a[row * n + first + tx] : 0;
    b_tile[ty][tx] = first + ty < n && column < n ? b[(first + ty) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += a_tile[ty][k] * b_tile[k][tx];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

ADJOIN_REVERSE(product, a, b, c)
__global__ void product_adjoin(const float* a, float* d_a, const float* b, float* d_b, float* c,
                               float* d_c, int n);

/// `d_a += d_c b'` and `d_b += a' d_c`, each tiled as the primal is. A thread owns one element of
/// each, so there are no atomics.
__global__ void product_manual(const float* __restrict__ a, float* __restrict__ d_a,
                               const float* __restrict__ b, float* __restrict__ d_b,
                               const float* __restrict__ d_c, int n) {
  // Transposed tiles are padded against bank conflicts; by four, a row can be read as vectors.
  __shared__ __align__(16) float seed_rows[tile][tile], b_turned[tile][tile + 1];
  __shared__ __align__(16) float a_turned[tile][tile + 4], seed_columns[tile][tile];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int top = blockIdx.y * tile, left = blockIdx.x * tile;
  const auto at = [n](const float* m, int i, int j) { return i < n && j < n ? m[i * n + j] : 0; };
  float a_sum = 0, b_sum = 0;
  for (int first = 0; first < n; first += tile) {
    seed_rows[ty][tx] = at(d_c, top + ty, first + tx);
    b_turned[tx][ty] = at(b, left + ty, first + tx);
    a_turned[tx][ty] = at(a, first + ty, top + tx);
    seed_columns[ty][tx] = at(d_c, first + ty, left + tx);
    __syncthreads();
    for (int k = 0; k < tile; ++k) {
      a_sum += seed_rows[ty][k] * b_turned[k][tx];
      b_sum += a_turned[ty][k] * seed_columns[k][tx];
    }
    __syncthreads();
  }
  if (top + ty < n && left + tx < n) {
    d_a[(top + ty) * n + left + tx] += a_sum;
    d_b[(top + ty) * n + left + tx] += b_sum;
  }
}

inline Problem product_problem(bool is_tiny) {
  const int n = is_tiny ? 21 : 2048, tiles = (n + tile - 1) / tile;
  Problem p("product", std::to_string(n) + " x " + std::to_string(n));
  const dim3 grid(tiles, tiles), threads(tile, tile);
  float *a = p.array("a", n * n), *d_a = p.adjoint("d_a", n * n);
  float *b = p.array("b", n * n), *d_b = p.adjoint("d_b", n * n);
  float *c = p.array("c", n * n), *d_c = p.seed("d_c", n * n);
  p.primal = [=] { product<<<grid, threads>>>(a, b, c, n); };
  p.adjoin = [=] { product_adjoin<<<grid, threads>>>(a, d_a, b, d_b, c, d_c, n); };
  p.manual = [=] {
    product<<<grid, threads>>>(a, b, c, n);
    product_manual<<<grid, threads>>>(a, d_a, b, d_b, d_c, n);
    require(cudaMemsetAsync(d_c, 0, sizeof(float) * n * n));
  };
  return p;
}

// A sum of squares: a grid-stride loop, shuffles within a block, and an atomic across blocks.
#pragma once

#include <adjoin/adjoin.h>

#include "problem.h"
#include "sums.cuh"

__global__ void reduction(const float* x, float* total, int n) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    sum += x[i] * x[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

ADJOIN_REVERSE(reduction, x, total)
__global__ void reduction_adjoin(const float* x, float* d_x, float* total, float* d_total, int n);

/// Every term has the seed of the total, so one pass does for both.
__global__ void reduction_manual(const float* __restrict__ x, float* __restrict__ d_x,
                                 float* __restrict__ total, const float* __restrict__ d_total,
                                 int n) {
  const float twice_seed = 2 * *d_total;
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    sum += x[i] * x[i];
    d_x[i] += twice_seed * x[i];
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

inline Problem reduction_problem(bool is_tiny) {
  const int n = is_tiny ? 1500 : 1 << 26, grid = striding_blocks(n);
  Problem p("reduction", std::to_string(n) + " elements");
  float *x = p.array("x", n), *d_x = p.adjoint("d_x", n);
  float *total = p.array("total", 1), *d_total = p.seed("d_total", 1);
  p.primal = [=] { reduction<<<grid, block>>>(x, total, n); };
  p.adjoin = [=] { reduction_adjoin<<<grid, block>>>(x, d_x, total, d_total, n); };
  p.manual = [=] { reduction_manual<<<grid, block>>>(x, d_x, total, d_total, n); };
  return p;
}

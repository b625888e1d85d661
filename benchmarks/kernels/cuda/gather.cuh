// Weighted look-ups at random places in a table.
#pragma once

#include <adjoin/adjoin.h>

#include "problem.h"

__global__ void gather(const float* table, const int* index, const float* weight, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = weight[i] * table[index[i]];
}

ADJOIN_REVERSE(gather, table, weight, y)
__global__ void gather_adjoin(const float* table, float* d_table, const int* index,
                              const float* weight, float* d_weight, float* y, float* d_y, int n);

/// A true scatter, with one atomic for each look-up.
__global__ void gather_manual(const float* __restrict__ table, float* __restrict__ d_table,
                              const int* __restrict__ index, const float* __restrict__ weight,
                              float* __restrict__ d_weight, float* __restrict__ y,
                              float* __restrict__ d_y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float picked = table[index[i]], seed = d_y[i];
  y[i] = weight[i] * picked;
  d_y[i] = 0;
  d_weight[i] += seed * picked;
  atomicAdd(&d_table[index[i]], seed * weight[i]);
}

inline Problem gather_problem(bool is_tiny) {
  const int n = is_tiny ? 600 : 1 << 25, entries = is_tiny ? 40 : 1 << 20, grid = blocks_for(n);
  Problem p("gather", std::to_string(n) + " from " + std::to_string(entries));
  std::vector<int> places(n);
  for (int i = 0; i < n; ++i) places[i] = int(samples::splitmix64(i) % entries);
  const int* index = p.constant(places);
  float *table = p.array("table", entries), *d_table = p.adjoint("d_table", entries);
  float *weight = p.array("weight", n), *d_weight = p.adjoint("d_weight", n);
  float *y = p.array("y", n), *d_y = p.seed("d_y", n);
  p.primal = [=] { gather<<<grid, block>>>(table, index, weight, y, n); };
  p.adjoin = [=] {
    gather_adjoin<<<grid, block>>>(table, d_table, index, weight, d_weight, y, d_y, n);
  };
  p.manual = [=] {
    gather_manual<<<grid, block>>>(table, d_table, index, weight, d_weight, y, d_y, n);
  };
  return p;
}

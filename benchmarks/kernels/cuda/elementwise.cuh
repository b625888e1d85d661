// A gated activation with a scalar gain, in a grid-stride loop.
#pragma once

#include <adjoin/adjoin.h>

#include "problem.h"
#include "sums.cuh"

__global__ void elementwise(float gain, const float* x, const float* gate, float* y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    y[i] = gate[i] * tanhf(gain * x[i]);
}

ADJOIN_REVERSE(elementwise, gain, x, gate, y)
__global__ void elementwise_adjoin(float gain, float* d_gain, const float* x, float* d_x,
                                   const float* gate, float* d_gate, float* y, float* d_y, int n);

/// One pass, and one atomic for each block.
__global__ void elementwise_manual(float gain, float* __restrict__ d_gain,
                                   const float* __restrict__ x, float* __restrict__ d_x,
                                   const float* __restrict__ gate, float* __restrict__ d_gate,
                                   float* __restrict__ y, float* __restrict__ d_y, int n) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    const float t = tanhf(gain * x[i]), seed = d_y[i];
    const float slope = seed * gate[i] * (1 - t * t);
    y[i] = gate[i] * t;
    d_y[i] = 0;
    d_gate[i] += seed * t;
    d_x[i] += slope * gain;
    sum += slope * x[i];
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(d_gain, sum);
}

inline Problem elementwise_problem(bool is_tiny) {
  const int n = is_tiny ? 1500 : 1 << 25, grid = striding_blocks(n);
  Problem p("elementwise", std::to_string(n) + " elements");
  const float gain = 0.7F;
  float* d_gain = p.adjoint("d_gain", 1);
  float *x = p.array("x", n), *d_x = p.adjoint("d_x", n);
  float *gate = p.array("gate", n), *d_gate = p.adjoint("d_gate", n);
  float *y = p.array("y", n), *d_y = p.seed("d_y", n);
  p.primal = [=] { elementwise<<<grid, block>>>(gain, x, gate, y, n); };
  p.adjoin = [=] {
    elementwise_adjoin<<<grid, block>>>(gain, d_gain, x, d_x, gate, d_gate, y, d_y, n);
  };
  p.manual = [=] {
    elementwise_manual<<<grid, block>>>(gain, d_gain, x, d_x, gate, d_gate, y, d_y, n);
  };
  return p;
}

// Nonlinear diffusion along a line: a stencil with a halo in shared memory, in a host time loop.
#pragma once

#include <adjoin/adjoin.h>

#include <utility>

#include "problem.h"

constexpr float rate = 0.1F;

/// Beyond its ends, `u` is zero.
__global__ void stencil_step(const float* u, float* next, int n) {
  __shared__ float near[block + 2];
  const int i = blockIdx.x * blockDim.x + threadIdx.x, t = threadIdx.x + 1;
  near[t] = i < n ? u[i] : 0;
  if (threadIdx.x == 0) near[0] = i > 0 ? u[i - 1] : 0;
  if (threadIdx.x == block - 1) near[block + 1] = i + 1 < n ? u[i + 1] : 0;
  __syncthreads();
  if (i < n) next[i] = near[t] + rate * near[t] * (near[t - 1] - 2 * near[t] + near[t + 1]);
}

/// An even number of steps ends in `u`.
void stencil(float* u, float* next, int n, int steps) {
  for (int step = 0; step < steps; ++step) {
    stencil_step<<<blocks_for(n), block>>>(u, next, n);
    std::swap(u, next);
  }
}

ADJOIN_REVERSE(stencil, u[n], scratch(next[n]))
void stencil_adjoin(float* u, float* d_u, float* next, int n, int steps);

/// The transpose of a step is a stencil too, so it gathers and has no atomics.
__global__ void stencil_step_manual(const float* __restrict__ u, float* __restrict__ d_u,
                                    const float* __restrict__ d_next, int n) {
  __shared__ float near[block + 2], flux[block + 2];
  const int i = blockIdx.x * blockDim.x + threadIdx.x, t = threadIdx.x + 1;
  const auto load = [&](int slot, int j) {
    const bool is_inside = j >= 0 && j < n;
    const float value = is_inside ? u[j] : 0, seed = is_inside ? d_next[j] : 0;
    near[slot] = value;
    flux[slot] = rate * value * seed;
    return seed;
  };
  const float seed = load(t, i);
  if (threadIdx.x == 0) load(0, i - 1);
  if (threadIdx.x == block - 1) load(block + 1, i + 1);
  __syncthreads();
  if (i < n)
    d_u[i] =
        seed * (1 + rate * (near[t - 1] - 4 * near[t] + near[t + 1])) + flux[t - 1] + flux[t + 1];
}

/// Each step writes straight into the history, so keeping it costs no traffic.
inline void stencil_manual(float* u, float* d_u, float* next, float* history, int n, int steps) {
  const auto before = [=](int step) { return step == steps ? u : history + std::size_t(step) * n; };
  require(cudaMemcpyAsync(history, u, sizeof(float) * n, cudaMemcpyDeviceToDevice));
  for (int step = 0; step < steps; ++step)
    stencil_step<<<blocks_for(n), block>>>(before(step), before(step + 1), n);
  for (int step = steps - 1; step >= 0; --step) {
    stencil_step_manual<<<blocks_for(n), block>>>(before(step), next, d_u, n);
    std::swap(d_u, next);
  }
}

inline Problem stencil_problem(bool is_tiny) {
  const int n = is_tiny ? 600 : 1 << 24, steps = is_tiny ? 4 : 16;
  Problem p("stencil", std::to_string(n) + " cells, " + std::to_string(steps) + " steps");
  float *u = p.array("u", n), *d_u = p.seed("d_u", n);
  float *next = p.scratch<float>(n), *history = p.scratch<float>(std::size_t(steps) * n);
  p.primal = [=] { stencil(u, next, n, steps); };
  p.adjoin = [=] { stencil_adjoin(u, d_u, next, n, steps); };
  p.manual = [=] { stencil_manual(u, d_u, next, history, n, steps); };
  return p;
}

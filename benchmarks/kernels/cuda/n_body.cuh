// Softened gravity between all pairs, through tiles in shared memory. A body's `w` is its mass, and
// their number is a multiple of the block.
#pragma once

#include <adjoin/adjoin.h>

#include "problem.h"

constexpr float softening = 0.01F;

__global__ void n_body(const float4* bodies, float3* pulls, int n) {
  __shared__ float4 others[block];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 own = bodies[i];
  float3 pull = {0, 0, 0};
  for (int first = 0; first < n; first += block) {
    others[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < block; ++k) {
      const float4 other = others[k];
      const float3 r = {other.x - own.x, other.y - own.y, other.z - own.z};
      const float inverse = rsqrtf(r.x * r.x + r.y * r.y + r.z * r.z + softening);
      const float strength = other.w * inverse * inverse * inverse;
      pull.x += strength * r.x;
      pull.y += strength * r.y;
      pull.z += strength * r.z;
    }
    __syncthreads();
  }
  pulls[i] = pull;
}

ADJOIN_REVERSE(n_body, bodies, pulls)
__global__ void n_body_adjoin(const float4* bodies, float4* d_bodies, float3* pulls,
                              float3* d_pulls, int n);

/// The Jacobian of a pair is the same from both ends, so a body gathers its whole adjoint, in the
/// pass that finds its pull and with no atomics.
__global__ void n_body_manual(const float4* __restrict__ bodies, float4* __restrict__ d_bodies,
                              float3* __restrict__ pulls, const float3* __restrict__ d_pulls,
                              int n) {
  __shared__ float4 others[block], seeds[block];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 own = bodies[i];
  const float3 own_seed = d_pulls[i];
  float3 pull = {0, 0, 0};
  float4 sum = d_bodies[i];
  for (int first = 0; first < n; first += block) {
    const float3 loaded = d_pulls[first + threadIdx.x];
    others[threadIdx.x] = bodies[first + threadIdx.x];
    seeds[threadIdx.x] = make_float4(loaded.x, loaded.y, loaded.z, 0);
    __syncthreads();
    for (int k = 0; k < block; ++k) {
      const float4 other = others[k], seed = seeds[k];
      const float3 r = {other.x - own.x, other.y - own.y, other.z - own.z};
      const float inverse = rsqrtf(r.x * r.x + r.y * r.y + r.z * r.z + softening);
      const float square = inverse * inverse, cube = square * inverse, strength = other.w * cube;
      pull.x += strength * r.x;
      pull.y += strength * r.y;
      pull.z += strength * r.z;
      const float3 net = {own.w * seed.x - other.w * own_seed.x,
                          own.w * seed.y - other.w * own_seed.y,
                          own.w * seed.z - other.w * own_seed.z};
      const float along = 3 * square * (net.x * r.x + net.y * r.y + net.z * r.z);
      sum.x += cube * (net.x - along * r.x);
      sum.y += cube * (net.y - along * r.y);
      sum.z += cube * (net.z - along * r.z);
      sum.w -= cube * (seed.x * r.x + seed.y * r.y + seed.z * r.z);
    }
    __syncthreads();
  }
  pulls[i] = pull;
  d_bodies[i] = sum;
}

inline Problem n_body_problem(bool is_tiny) {
  const int n = is_tiny ? 2 * block : 1 << 17, grid = n / block;
  Problem p("n_body", std::to_string(n) + " bodies");
  float4 *bodies = p.array<float4>("bodies", n), *d_bodies = p.adjoint<float4>("d_bodies", n);
  float3 *pulls = p.array<float3>("pulls", n), *d_pulls = p.seed<float3>("d_pulls", n);
  p.primal = [=] { n_body<<<grid, block>>>(bodies, pulls, n); };
  p.adjoin = [=] { n_body_adjoin<<<grid, block>>>(bodies, d_bodies, pulls, d_pulls, n); };
  p.manual = [=] {
    n_body_manual<<<grid, block>>>(bodies, d_bodies, pulls, d_pulls, n);
    require(cudaMemsetAsync(d_pulls, 0, sizeof(float3) * n));
  };
  return p;
}

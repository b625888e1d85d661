// Kernels that look as if a tile could be refilled, an addition gathered or a load moved, where
// that would be wrong.
#include "modes.h"

/// Only some threads take part in the inner loop, and its terms need a cache.
__global__ void guarded_product(const double* x, double* y, int n) {
  __shared__ double a[4][4], b[4][4];
  const int row = threadIdx.y, column = threadIdx.x;
  double sum = 0.3;
  for (int t = 0; t < 2; ++t) {
    a[row][column] = x[row * 8 + t * 4 + column];
    b[row][column] = x[32 + (t * 4 + row) * 4 + column];
    __syncthreads();
    if (column < n)
      for (int k = 0; k < 4; ++k) sum += sin(sum) * a[row][k] * b[k][column];
    __syncthreads();
  }
  y[row * 4 + column] = sum;
}
FIRST_ORDER(__global__, guarded_product);

/// Each iteration reads the tile that the one before it left.
__global__ void prefetches(const double* x, double* y, int) {
  __shared__ double s[16];
  const int t = threadIdx.x;
  s[t] = x[t];
  double sum = 0;
  for (int tile = 1; tile < 4; ++tile) {
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += s[k] * s[(k + t) % 16];
    __syncthreads();
    s[t] = x[tile * 16 + t];
  }
  y[t] = sum;
}
FIRST_ORDER(__global__, prefetches);

__global__ void tile_from_tile(const double* x, double* y, int n) {
  __shared__ double first[16], second[16];
  const int t = threadIdx.x;
  double sum = 0;
  for (int tile = 0; tile < n; ++tile) {
    first[t] = x[tile * 16 + t];
    __syncthreads();
    second[t] = first[15 - t] * first[t / 2];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += second[k] * first[(k + t) % 16];
    __syncthreads();
  }
  y[t] = sum;
}
void launches_tile_from_tile(const double* x, double* y, int n) {
  tile_from_tile<<<1, 16>>>(x, y, n);
}
FIRST_ORDER(, launches_tile_from_tile);

/// Threads that have left no longer fill their part, so later tiles hold parts of earlier ones.
__global__ void leaves_between_tiles(const double* x, double* y, int) {
  __shared__ double s[16];
  const int t = threadIdx.x;
  for (int tile = 0; tile < 3; ++tile) {
    if (t >= 16 - 5 * tile) return;
    s[t] = x[tile * 16 + t];
    __syncthreads();
    for (int k = 0; k < 16; ++k) y[t] += s[k] * s[15 - t];
    __syncthreads();
  }
}
FIRST_ORDER(__global__, leaves_between_tiles);

/// Another thread fills the one element in each iteration.
__global__ void pivots(const double* x, double* y, int) {
  __shared__ double pivot;
  double v = x[threadIdx.x];
  for (int k = 0; k < 8; ++k) {
    if (threadIdx.x == k) pivot = v;
    __syncthreads();
    if (threadIdx.x > k) v -= 0.2 * v * pivot;
    __syncthreads();
  }
  y[threadIdx.x] = v;
}
FIRST_ORDER(__global__, pivots);

/// The reading threads never write what they read, yet it changes at each barrier.
__global__ void reads_across_barriers(const double* x, double* y, int) {
  double v = x[threadIdx.x];
  for (int k = 0; k < 4; ++k) {
    if (threadIdx.x == 0) y[8] = x[k] * v;
    __syncthreads();
    v = sin(v) * y[8];
    __syncthreads();
  }
  y[threadIdx.x] = v;
}
FIRST_ORDER(__global__, reads_across_barriers);

/// The two halves of a warp shuffle in different branches, and meet again for `x[0]`.
__global__ void shuffles_in_both_branches(const double* x, double* y, int) {
  double v = x[threadIdx.x] * x[0];
  if (threadIdx.x < 16) {
    for (int offset = 8; offset; offset >>= 1) v += __shfl_xor_sync(0x0000ffff, v * v / 4, offset);
  } else {
    v *= __shfl_xor_sync(0xffff0000, sin(v), 3);
  }
  y[threadIdx.x] = sin(v);
}
FIRST_ORDER(__global__, shuffles_in_both_branches);

struct Entry {
  double value;
  int next;
};

__global__ void structs_in_shared(const double* x, double* y, int) {
  __shared__ Entry entries[16];
  const int t = threadIdx.x;
  entries[t] = {x[t] * x[t], t * 7 % 16};
  __syncthreads();
  const Entry entry = entries[15 - t];
  y[t] = entry.value * entries[entry.next].value;
}
FIRST_ORDER(__global__, structs_in_shared);

/// Several threads store the same number to an element of shared memory, and then of global.
__global__ void duplicate_stores(const double* x, double* y, int) {
  __shared__ double s[4];
  const int group = threadIdx.x / 4;
  s[group] = x[group] * x[group + 1];
  __syncthreads();
  y[threadIdx.x / 2] = sin(s[3 - group]);
}
FIRST_ORDER(__global__, duplicate_stores);

/// Threads run different numbers of iterations, whose counter the adjoint needs.
__global__ void uneven_iterations(const double* x, double* y, int) {
  double v = x[threadIdx.x];
  for (int k = threadIdx.x % 3; k < 5; ++k) v = sin(v * k) + x[k];
  y[threadIdx.x] = v;
}
FIRST_ORDER(__global__, uneven_iterations);

__device__ inline void subtract(double& from, double term) { from -= term; }
__device__ double difference(const double* a, const double* b) { return *a * *a - *b; }
ADJOIN_FORWARD_RULE(difference, a[1], b[1], return)
__device__ double difference_tangent(const double* a, const double* da, const double* b,
                                     const double* db, double& dr) {
  dr = 2 * *a * *da - *db;
  return difference(a, b);
}
ADJOIN_REVERSE_RULE(difference, a[1], b[1], return)
__device__ void difference_adjoint(const double* a, double* da, const double*, double* db,
                                   double seed) {
  *da -= -2 * *a * seed;
  subtract(*db, seed);
}

/// A rule's additions are made safe, however it spells them.
__global__ void shares_through_a_rule(const double* x, double* y, int) {
  y[threadIdx.x] = sin(difference(x + threadIdx.x / 4, x));
}
FIRST_ORDER(__global__, shares_through_a_rule);

__global__ void reverses(const double* x, double* y, int n) {
  extern __shared__ double numbers[];
  numbers[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] *= numbers[n - 1 - threadIdx.x];
}

/// The launch's settings are expressions, and its shared memory is not whole elements.
void odd_launch(const double* x, double* y, int n) {
  const int blocks = n > 100 ? 2 : 1;
  reverses<<<blocks, std::min(n, 64), n * sizeof(double) + 3>>>(x, y, n);
}
FIRST_ORDER(, odd_launch);

int main(int argc, char** argv) {
  modes::start(argc, argv);
  CHECK_FIRST_ORDER(guarded_product, 3, 64, 16, 1, dim3(4, 4));
  CHECK_FIRST_ORDER(prefetches, 0, 64, 16, 1, 16);
  CHECK_FIRST_ORDER(launches_tile_from_tile, 3, 48, 16);
  CHECK_FIRST_ORDER(leaves_between_tiles, 0, 48, 16, 1, 16);
  CHECK_FIRST_ORDER(pivots, 0, 8, 8, 1, 8);
  CHECK_FIRST_ORDER(reads_across_barriers, 0, 8, 9, 1, 8);
  CHECK_FIRST_ORDER(shuffles_in_both_branches, 0, 32, 32, 1, 32);
  CHECK_FIRST_ORDER(structs_in_shared, 0, 16, 16, 1, 16);
  CHECK_FIRST_ORDER(duplicate_stores, 0, 5, 8, 1, 16);
  CHECK_FIRST_ORDER(uneven_iterations, 0, 40, 40, 1, 40);
  CHECK_FIRST_ORDER(shares_through_a_rule, 0, 10, 40, 1, 40);
  CHECK_FIRST_ORDER(odd_launch, 11, 11, 11);
  return modes::finish();
}

// The model of ../ocean as CUDA kernels in a time loop. It has the same interface, on host memory,
// and so the same main.cpp.
#include <adjoin/adjoin.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "../ocean/model.h"

namespace ocean {

// The current u fills the interior of the volume v, which has a halo around it.
constexpr int depth = 16;
constexpr int halo = 7;
constexpr int v_side = 78;
constexpr int v_depth = 31;
constexpr int forced_level = 8;

constexpr int columns = side * side;
constexpr int cells = columns * depth;
constexpr int v_cells = v_side * v_side * v_depth;

constexpr int block = 256;
constexpr int column_blocks = (columns + block - 1) / block;
constexpr int cell_blocks = (cells + block - 1) / block;
constexpr int sum_blocks = 64;

/// Where level `k` of a column of the interior is in v.
__device__ int v_at(int column, int k) {
  return ((halo + column / side) * v_side + halo + column % side) * v_depth + k;
}

/// All threads of a warp must call it.
__device__ void add_to_total(double term, double* total) {
  for (int offset = 16; offset > 0; offset /= 2) term += __shfl_down_sync(0xffffffff, term, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(total, term);
}

__global__ void blow(const double* wind, double* v) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column < columns) v[v_at(column, 14)] = wind[column];
}

__global__ void deposit(const double* u, double* v) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell < cells) v[v_at(cell / depth, halo + cell % depth)] += u[cell];
}

/// Reads u from one cell along the diagonal. Its level 1 repeats level 7.
__global__ void advect(const double* v, double* u) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  const int k = cell % depth == 1 ? 7 : cell % depth;
  u[cell] = v[v_at(cell / depth, halo + k) + (v_side - 1) * v_depth];
}

/// Slows u, more so at depth, and adds the energy left in it to `energy`.
__global__ void drag(double* u, double* energy) {
  double sum = 0;
  for (int cell = blockIdx.x * blockDim.x + threadIdx.x; cell < cells;
       cell += blockDim.x * gridDim.x) {
    const double speed = 0.5 * u[cell] / (1 + (cell % depth + 1) / 8.0 * fabs(u[cell]));
    u[cell] = speed;
    sum += speed * speed;
  }
  add_to_total(sum, energy);
}

__global__ void force(const double* wind, double gust, double* v) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  double& forced = v[v_at(column, forced_level)];
  forced = 0.5 * forced + gust * wind[column];
}

/// Spreads the forced level through each column.
__global__ void mix(double* v) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  const int column = cell / depth, k = halo + cell % depth;
  if (cell < cells && k != forced_level) v[v_at(column, k)] = v[v_at(column, forced_level)];
}

__global__ void add_up(const double* u, double* total) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  add_to_total(cell < cells ? u[cell] : 0, total);
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "error: CUDA failed: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

void require_gpu() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "error: cannot use a GPU: %s\n", cudaGetErrorString(status));
  std::exit(77);
}

double* device_zeros(int count) {
  double* zeros = nullptr;
  check(cudaMalloc(&zeros, count * sizeof(double)));
  check(cudaMemset(zeros, 0, count * sizeof(double)));
  return zeros;
}

/// The sum of the last current, or if `Nonlinear` of every step's energy.
template <bool Nonlinear, bool Checkpointed = false>
double simulate(const double* host_wind, int steps, [[maybe_unused]] int states = 0) {
  require_gpu();
  double* wind = device_zeros(columns);
  double* u = device_zeros(cells);
  double* v = device_zeros(v_cells);
  double* total = device_zeros(1);
  check(cudaMemcpy(wind, host_wind, columns * sizeof(double), cudaMemcpyHostToDevice));

  blow<<<column_blocks, block>>>(wind, v);
  const auto advance = [&](int t) {
    deposit<<<cell_blocks, block>>>(u, v);
    advect<<<cell_blocks, block>>>(v, u);
    if constexpr (Nonlinear) {
      drag<<<sum_blocks, block>>>(u, total);
      force<<<column_blocks, block>>>(wind, std::cos(0.1 * t), v);
    }
    mix<<<cell_blocks, block>>>(v);
  };
  if constexpr (Checkpointed) {
    ADJOIN_CHECKPOINT(states)
    for (int t = 0; t < steps; ++t) advance(t);
  } else {
    for (int t = 0; t < steps; ++t) advance(t);
  }
  if constexpr (!Nonlinear) add_up<<<cell_blocks, block>>>(u, total);
  check(cudaGetLastError());

  double result = 0;
  check(cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost));
  check(cudaFree(wind));
  check(cudaFree(u));
  check(cudaFree(v));
  check(cudaFree(total));
  return result;
}

double linear(const double* wind, int steps) { return simulate<false>(wind, steps); }
double nonlinear(const double* wind, int steps) { return simulate<true>(wind, steps) / steps; }

double checkpointed(const double* wind, int steps, int states) {
  return simulate<true, true>(wind, steps, states) / steps;
}

ADJOIN_GRADIENT(linear, wind)
double linear_grad(const double* wind, double* d_wind, int steps);

// The slope of the drag depends on u, so this keeps u from every step, in device memory.
ADJOIN_GRADIENT(nonlinear, wind)
double nonlinear_grad(const double* wind, double* d_wind, int steps);

ADJOIN_GRADIENT(checkpointed, wind)
double checkpointed_grad(const double* wind, double* d_wind, int steps, int states);

}  // namespace ocean

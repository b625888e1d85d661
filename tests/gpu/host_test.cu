// Host functions that launch kernels, as a whole.
#include <algorithm>
#include <utility>
#include <vector>

#include "modes.h"

#define CHECKED(call)                                               \
  do {                                                              \
    if (const cudaError_t status = (call); status != cudaSuccess) { \
      std::fprintf(stderr, "%s\n", cudaGetErrorString(status));     \
      std::exit(1);                                                 \
    }                                                               \
  } while (false)

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class Function>
__global__ void apply(const double* from, double* to, Function function, int n) {
  for (int i = thread_index(); i < n; i += blockDim.x * gridDim.x) to[i] = function(from[i], to[i]);
}

struct Mix {
  double weights[2];
  __host__ __device__ double operator()(double a, double b) const {
    return weights[0] * sin(a) * b + weights[1];
  }
};

class Buffer {
 public:
  explicit Buffer(int n) {
    CHECKED(cudaMalloc(reinterpret_cast<void**>(&data_), n * sizeof(double)));
    CHECKED(cudaMemset(data_, 0, n * sizeof(double)));
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { cudaFree(data_); }
  double* data() const { return data_; }

 private:
  double* data_ = nullptr;
};

/// The host computes between launches, and hands its numbers to a functor.
void round_trips(const double* x, double* y, int n) {
  const Buffer state(n);
  std::vector<double> on_host(n);
  for (int step = 0; step < 3; ++step) {
    CHECKED(cudaMemcpy(on_host.data(), y, n * sizeof(double), cudaMemcpyDeviceToHost));
    const Mix mix{{on_host[0] * on_host[step], 0.5}};
    apply<<<2, 8>>>(x, state.data(), mix, n);
    apply<<<1, 16>>>(state.data(), y, mix, n);
    CHECKED(cudaGetLastError());
  }
  on_host[1] = std::exp(on_host[2]);
  CHECKED(cudaMemcpy(y + 1, on_host.data() + 1, 2 * sizeof(double), cudaMemcpyHostToDevice));
  CHECKED(cudaMemset(y + n - 2, 0, sizeof(double)));
}
ALL_MODES(, round_trips);

__global__ void square(const double* from, double* to, int n) {
  if (thread_index() < n) to[thread_index()] = from[thread_index()] * from[thread_index()];
}

/// Both streams read `x`, and are gone before the backward sweep.
void two_streams(const double* x, double* y, int n) {
  cudaStream_t streams[2];
  double *parts[2], *pinned = nullptr;
  cudaMallocHost(&pinned, 2 * n * sizeof(double));
  cudaDeviceSynchronize();
  for (int k = 0; k < 2; ++k) {
    cudaStreamCreateWithFlags(&streams[k], cudaStreamNonBlocking);
    cudaMallocAsync(&parts[k], n * sizeof(double), streams[k]);
    cudaMemsetAsync(parts[k], 0, n * sizeof(double), streams[k]);
    square<<<1, 32, 0, streams[k]>>>(x, parts[k], n - k);
    square<<<1, 32, 0, streams[k]>>>(parts[k], parts[k], n);
    cudaMemcpyAsync(pinned + k * n, parts[k], n * sizeof(double), cudaMemcpyDeviceToHost,
                    streams[k]);
  }
  for (int k = 0; k < 2; ++k) {
    cudaFreeAsync(parts[k], streams[k]);
    cudaStreamSynchronize(streams[k]);
    cudaStreamDestroy(streams[k]);
  }
  for (int i = 0; i < n; ++i) pinned[i] *= pinned[2 * n - 1 - i];
  cudaMemcpy(y, pinned, n * sizeof(double), cudaMemcpyHostToDevice);
  cudaFreeHost(pinned);
}
ALL_MODES(, two_streams);

/// The host reads what kernels write, until it has had enough.
void managed(const double* x, double* y, int n) {
  double* u = nullptr;
  cudaMallocManaged(&u, n * sizeof(double));
  cudaMemcpy(u, x, n * sizeof(double), cudaMemcpyDefault);
  cudaDeviceSynchronize();
  u[0] = 1.25 + 0.1 * u[1];
  while (u[0] < 4) {
    square<<<2, 8>>>(u, u, n);
    cudaDeviceSynchronize();
    for (int i = 1; i < n; ++i) u[i] = std::sin(u[i] + u[0]);
  }
  cudaMemcpy(y, u, n * sizeof(double), cudaMemcpyDefault);
  cudaFree(u);
}
ALL_MODES(, managed);

__global__ void recur(const double* x, double* y, int rows, int n) {
  for (int i = thread_index(); i < n; i += blockDim.x * gridDim.x) {
    double u = y[i];
    for (int row = 0; row < rows; ++row)
      for (int k = 0; k < (n + 1) / 2; ++k) u = x[k] * cos(u + row);
    y[i] = u;
  }
}

/// No bound on the loops is known at compile time, but the host has one.
void run_time_bounds(const double* x, double* y, int n) {
  for (int rows = 0; rows < 3; ++rows) recur<<<2, 3>>>(x, y, rows, n);
}
ALL_MODES(, run_time_bounds);

__global__ void ragged(const double* x, const int* starts, double* y, int n) {
  const int i = thread_index();
  if (i >= n) return;
  double product = y[i];
  for (int k = starts[i]; k < starts[i + 1]; ++k) product *= 0.3 + x[k % n];
  int left = 1 + i % 3 * 20;
  while (left-- > 0 && product < 1e6) {
    for (int k = 0; k < i % 4; ++k) product = sin(product) + x[k];
  }
  y[i] = product;
}

__global__ void count_up(int* starts) { starts[threadIdx.x] = threadIdx.x * threadIdx.x / 4; }

/// Only the device knows how long these loops are.
void device_bounds(const double* x, double* y, int n) {
  int* starts = nullptr;
  cudaMalloc(&starts, (n + 1) * sizeof(int));
  count_up<<<1, n + 1>>>(starts);
  for (int pass = 0; pass < 2; ++pass) ragged<<<2, 8>>>(x, starts, y, n);
  cudaFree(starts);
}
ALL_MODES(, device_bounds);

__constant__ double gain[2];

struct Field {
  double* data;
  int width;
  __device__ double& at(int row, int column) const { return data[row * width + column]; }
};

__global__ void transpose(const double* x, Field out) {
  extern __shared__ double square_tile[];
  double terms[3];
  for (int k = 0; k < 3; ++k)
    terms[k] = x[threadIdx.y * blockDim.x + threadIdx.x] * gain[k % 2] + k;
  square_tile[threadIdx.y * blockDim.x + threadIdx.x] =
      terms[threadIdx.x % 3] * terms[threadIdx.y % 3];
  __syncthreads();
  out.at(threadIdx.y, threadIdx.x) *= sin(square_tile[threadIdx.x * blockDim.x + threadIdx.y]);
}

/// The constants change between launches.
void constants(const double* x, double* y, int n) {
  for (int pass = 1; pass <= 2; ++pass) {
    const double values[2] = {0.5 * pass, 1.0 / pass};
    cudaMemcpyToSymbol(gain, values, sizeof values);
    transpose<<<1, dim3(n, n), n * n * sizeof(double)>>>(x, Field{y, n});
  }
}
ALL_MODES(, constants);

__global__ void relax_in_shared(double* y, int n) {
  __shared__ double first[16], second[20];
  double *from = first, *to = second + 4;
  from[threadIdx.x] = y[threadIdx.x];
  for (int sweep = 0; sweep < n; ++sweep) {
    __syncthreads();
    to[threadIdx.x] = sin(from[15 - threadIdx.x]) + from[threadIdx.x / 2] / 2;
    double* old = from;
    from = to;
    to = old;
  }
  y[threadIdx.x] = from[threadIdx.x];
}

__global__ void permute(const double* x, double* y) {
  extern __shared__ double numbers[];
  int* places = reinterpret_cast<int*>(numbers + blockDim.x);
  numbers[threadIdx.x] = x[threadIdx.x];
  places[threadIdx.x] = threadIdx.x * 5 % blockDim.x;
  __syncthreads();
  y[threadIdx.x] *= numbers[places[blockDim.x - 1 - threadIdx.x]];
}

/// Pointers into shared memory change places, integers share it, and one grid is empty.
void shared_buffers(const double* x, double* y, int n) {
  permute<<<1, 16, 16 * (sizeof(double) + sizeof(int))>>>(x, y);
  relax_in_shared<<<1, 16>>>(y, n);
  square<<<n / 100, 8>>>(x, y, 0);
  cudaGetLastError();
}
ALL_MODES(, shared_buffers);

int main(int argc, char** argv) {
  modes::start(argc, argv);
  CHECK_ALL_MODES(round_trips, 20, 20, 20);
  CHECK_ALL_MODES(two_streams, 20, 20, 20);
  CHECK_ALL_MODES(managed, 12, 12, 12);
  CHECK_ALL_MODES(run_time_bounds, 9, 9, 9);
  CHECK_ALL_MODES(device_bounds, 13, 13, 13);
  CHECK_ALL_MODES(constants, 5, 25, 25);
  CHECK_ALL_MODES(shared_buffers, 3, 16, 16);
  return modes::finish();
}

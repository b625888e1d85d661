// Programs that must run, and get the answers that a GPU would.
#include <cassert>
#include <cmath>
#include <cstdio>
#include <vector>

#include "scenario.h"

constexpr unsigned all_lanes = 0xffffffff;

struct Affine {
  char unused;
  double slope[2];
  __device__ double operator()(int i) const { return slope[i % 2] * i; }
};

template <class Function>
__global__ void tabulate(Function f, bool negate, double* y) {
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int i =
      ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  y[i] = negate ? -f(i) : f(i);
}

SCENARIO(three_dimensions) {
  double* y = managed<double>(720);
  tabulate<<<dim3(2, 3, 4), dim3(5, 3, 2)>>>(Affine{0, {2, 3}}, true, y);
  finish();
  for (int i = 0; i < 720; ++i) CHECK(y[i] == -(2 + i % 2) * i);
  tabulate<<<1, 9>>>([k = 7] __device__(int i) { return k + i; }, false, y);
  finish();
  CHECK(y[8] == 15);
}

__global__ void sum_in_tree(const double* x, int n, double* total) {
  extern __shared__ double parts[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  parts[threadIdx.x] = i < n ? __ldg(x + i) : 0;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    half >= 32 ? __syncthreads() : __syncwarp();
    if (threadIdx.x >= half) return;
    parts[threadIdx.x] += parts[threadIdx.x + half];
  }
  atomicAdd(total, parts[0]);
}

__global__ void count_votes(int* counts) {
  if (threadIdx.x >= 50) return;
  const int count = __syncthreads_count(threadIdx.x % 2), all = __syncthreads_and(threadIdx.x < 50);
  const int any = __syncthreads_or(threadIdx.x == 49), none = __syncthreads_or(threadIdx.x == 50);
  counts[0] = 1000 * count + 100 * all + 10 * any + none;  // Every thread stores the same.
}

SCENARIO(barriers) {
  double *x = managed<double>(1000), *total = managed<double>(1);
  for (int i = 0; i < 1000; ++i) x[i] = i;
  int* counts = managed<int>(1);
  sum_in_tree<<<8, 128, 128 * sizeof(double)>>>(x, 1000, total);
  count_votes<<<2, 70>>>(counts);
  finish();
  CHECK(*total == 499500);
  CHECK(*counts == 25110);
}

struct Exchanged {
  double down, up, crossed, chosen;
  unsigned ballot, votes, matches, sum, lane;
};

__global__ void exchange(Exchanged* results) {
  const int t = threadIdx.x;
  Exchanged result;
  result.down = __shfl_down_sync(all_lanes, t + 0.1, 3);
  result.up = __shfl_up_sync(all_lanes, static_cast<float>(t), 2, 8);
  result.crossed = __shfl_xor_sync(all_lanes, t, 1);
  result.chosen = t % 2 ? __shfl_sync(0xaaaaaaaa, t, 1, 4) : __shfl_sync(0x55555555, t, 2, 4);
  result.ballot = __ballot_sync(all_lanes, t % 4 == 0);
  int is_uniform = 0;
  __match_all_sync(all_lanes, t / 32, &is_uniform);
  result.votes = __any_sync(all_lanes, t == 3) + 2 * __all_sync(all_lanes, t > 3) + 4 * is_uniform;
  result.matches = __match_any_sync(all_lanes, t / 4);
  result.sum = __reduce_add_sync(all_lanes, t);
  asm("mov.u32 %0, %%laneid;" : "=r"(result.lane));
  results[t] = result;
}

SCENARIO(warps) {
  Exchanged* results = managed<Exchanged>(40);
  exchange<<<1, 40>>>(results);
  finish();
  for (int t = 0; t < 40; ++t) {
    const Exchanged& result = results[t];
    CHECK(t >= 37 ? std::isnan(result.down) : result.down == (t % 32 < 29 ? t + 3 : t) + 0.1);
    CHECK(result.up == (t % 8 < 2 ? t : t - 2));
    CHECK(result.crossed == (t ^ 1));
    CHECK(result.chosen == t / 4 * 4 + (t % 2 ? 1 : 2));
    CHECK(result.ballot == (t < 32 ? 0x11111111U : 0x11U));
    CHECK(result.votes == (t < 32 ? 5U : 6U));
    CHECK(result.matches == 15U << t % 32 / 4 * 4);
    CHECK(result.sum == (t < 32 ? 496U : 284U));
    CHECK(result.lane == t % 32U);
  }
}

__global__ void count_by_leaders(int* odd_threads, int* leaders) {
  if (threadIdx.x % 2 == 0) return;
  const unsigned together = __activemask();
  if (threadIdx.x % 32 + 1 != __ffs(__ballot_sync(together, 1))) return;
  atomicAdd(odd_threads, __popc(together));
  atomicAdd(leaders, 1);
}

SCENARIO(active_masks) {
  int* counts = managed<int>(2);
  count_by_leaders<<<50, 64>>>(counts, counts + 1);
  finish();
  CHECK(counts[0] == 1600);
  CHECK(counts[1] > 100 && counts[1] < 200);  // Some of the 100 warps split, and most do not.
}

__global__ void use_atomics(int* i, unsigned* u, float* f, char* flags) {
  __shared__ int in_block;
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd_block(&in_block, 1);
  atomicSub(i, 1), atomicMax(i + 1, t), atomicMin(i + 2, -t), atomicXor(i + 3, t + 1);
  atomicOr(u, 1U << t % 8), atomicInc(u + 1, 9), atomicDec(u + 2, 9), atomicAdd(f, 0.5F);
  if (atomicCAS(i + 4, 0, 1) == 0) atomicAdd_system(i + 5, 1);
  flags[t] = static_cast<char>(t);  // Neighbouring bytes do not conflict.
  __syncthreads();
  atomicExch(i + 6, in_block);
}

SCENARIO(atomics) {
  int* i = managed<int>(7);
  unsigned* u = managed<unsigned>(3);
  float* f = managed<float>(1);
  use_atomics<<<2, 32>>>(i, u, f, managed<char>(64));
  finish();
  CHECK(std::vector<int>(i, i + 7) == std::vector({-64, 63, -63, 64, 1, 1, 32}));
  CHECK(u[0] == 255 && u[1] == 4 && u[2] == 6 && *f == 32);
}

__constant__ double weights[3];
__device__ int calls = 40;

__global__ void inspect_spaces(double* y, int i) {
  __shared__ double fixed[4];
  extern __shared__ double dynamic[];
  double local[4];
  unsigned bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  y += 6 * blockIdx.x;
  y[0] = weights[i], y[1] = bytes, y[2] = fixed[i], y[3] = dynamic[i], y[4] = local[i];
  y[5] = __isLocal(local) && __isShared(fixed) && __isShared(dynamic) && __isGlobal(y) &&
         __isConstant(weights) && !__isLocal(y) && !__isGlobal(fixed) && !__isShared(local);
  fixed[i] = dynamic[i] = 1;
  atomicAdd(&calls, 1);
}

SCENARIO(memory_spaces) {
  const double values[] = {5, 6};
  CHECK_CUDA(cudaMemcpyToSymbol(weights, values, sizeof values, sizeof(double)));
  double* y = managed<double>(12);
  inspect_spaces<<<2, 1, 24>>>(y, 2);
  int count = 0;
  CHECK_CUDA(cudaMemcpyFromSymbol(&count, calls, sizeof count));
  CHECK(count == 42);
  for (const double* seen : {y, y + 6}) {
    CHECK(seen[0] == 6 && seen[1] == 24 && seen[5] == 1);
    CHECK(std::isnan(seen[2]) && std::isnan(seen[3]) && std::isnan(seen[4]));
  }
}

__global__ void evaluate(double x, double* y) {
  y[0] = sinpi(x + 1e6), y[1] = cospif(x * 2), y[2] = erf(erfinv(x)), y[3] = rsqrt(x);
  y[4] = erfc(erfcinv(1e-200)) * 1e200, y[5] = normcdf(normcdfinv(x / 100)) * 100;
  y[6] = norm3d(2, 3, 6), y[7] = j0(1.0), y[8] = cyl_bessel_i1(1.0), y[9] = erfcx(30.0);
  y[10] = __fdividef(__logf(__expf(x)), x), y[11] = __double2int_ru(x);
  y[12] = (__fadd_ru(1, 1e-20F) - __fadd_rd(1, 1e-20F)) * (1 << 23);
  sincospi(x, y + 13, y + 14);
}

SCENARIO(mathematics) {
  double* y = managed<double>(15);
  evaluate<<<1, 1>>>(0.25, y);
  finish();
  const double root = std::sqrt(0.5);
  const double expected[] = {root,
                             0,
                             0.25,
                             2,
                             1,
                             0.25,
                             7,
                             0.7651976865579666,
                             0.5651591039924851,
                             0.018795888861416751,
                             1,
                             1,
                             1,
                             root,
                             root};
  for (int i = 0; i < 15; ++i) CHECK(std::abs(y[i] - expected[i]) < (i == 10 ? 1e-6 : 1e-12));
}

__global__ void __launch_bounds__(64) add_to(int* x, const int* amount) { *x += __ldcg(amount); }

SCENARIO(launch_errors) {
  int* x = managed<int>(2, 1);
  const auto status_of = [&](dim3 grid, dim3 block, std::size_t shared_bytes) {
    add_to<<<grid, block, shared_bytes>>>(x, x + 1);
    const cudaError_t status = cudaPeekAtLastError();
    CHECK(cudaGetLastError() == status);
    return status;
  };
  CHECK(status_of(0, 1, 0) == cudaErrorInvalidConfiguration);
  CHECK(status_of({1, 65536}, 1, 0) == cudaErrorInvalidConfiguration);
  CHECK(status_of(1, {32, 33}, 0) == cudaErrorInvalidConfiguration);
  CHECK(status_of(1, 65, 0) == cudaErrorInvalidValue);
  CHECK(status_of(1, 1, 49 << 10) == cudaErrorInvalidValue);
  CHECK_CUDA(cudaFuncSetAttribute(add_to, cudaFuncAttributeMaxDynamicSharedMemorySize, 49 << 10));
  CHECK_CUDA(status_of(1, 1, 49 << 10));
  finish();
  CHECK(*x == 2);
}

SCENARIO(streams) {
  cudaStream_t producer, consumer, blocking;
  cudaEvent_t produced;
  CHECK_CUDA(cudaStreamCreateWithFlags(&producer, cudaStreamNonBlocking));
  CHECK_CUDA(cudaStreamCreateWithFlags(&consumer, cudaStreamNonBlocking));
  CHECK_CUDA(cudaStreamCreate(&blocking));
  CHECK_CUDA(cudaEventCreate(&produced));
  for (const bool waits : {false, true}) {
    int* x = managed<int>(3, 1);
    add_to<<<1, 1, 0, producer>>>(x + 1, x);
    CHECK_CUDA(cudaEventRecord(produced, producer));
    if (waits) CHECK_CUDA(cudaStreamWaitEvent(consumer, produced));
    add_to<<<1, 1, 0, consumer>>>(x + 2, x + 1);
    CHECK_CUDA(cudaStreamSynchronize(nullptr));
    CHECK(x[1] == 1 && x[2] == 1);
    finish();
    CHECK(x[2] == (waits ? 3 : 2));
  }

  int *x = managed<int>(2, 1), result = 0;
  add_to<<<1, 1>>>(x, x + 1);
  add_to<<<1, 1, 0, blocking>>>(x + 1, x);
  CHECK_CUDA(cudaMemcpy(&result, x + 1, sizeof result, cudaMemcpyDefault));
  CHECK(result == 3);
}

SCENARIO(allocations) {
  std::size_t free = 0, total = 0;
  CHECK_CUDA(cudaMemGetInfo(&free, &total));
  double *big = nullptr, *other = nullptr, last = 0;
  const std::size_t count = free / sizeof(double) * 3 / 4;
  CHECK_CUDA(cudaMallocAsync(&big, count * sizeof(double), nullptr));
  CHECK(cudaMalloc(&other, count * sizeof(double)) == cudaErrorMemoryAllocation);
  CHECK_CUDA(cudaMemcpy(&last, big + count - 1, sizeof last, cudaMemcpyDeviceToHost));
  CHECK(std::isnan(last));
  CHECK_CUDA(cudaMemset(big + count - 1, 0, sizeof last));
  CHECK_CUDA(cudaMemcpy(&last, big + count - 1, sizeof last, cudaMemcpyDeviceToHost));
  CHECK(last == 0);
  CHECK(cudaMemcpy(&last, big, sizeof last, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  CHECK(cudaMemset(big + count - 1, 0, 2 * sizeof last) == cudaErrorInvalidValue);
  CHECK_CUDA(cudaFreeAsync(big, nullptr));
  CHECK_CUDA(cudaMalloc(&other, count * sizeof(double)));
}

__global__ void say_who(long long big) {
  printf("%d|%5.2f|%s|%lld|%%\n", threadIdx.x, 0.5F, "text", big);
}

SCENARIO(printing) {
  say_who<<<1, 16>>>(1LL << 40);
  finish();
}

__global__ void stop(bool asserts) {
  __syncthreads();
  assert(!asserts || threadIdx.x != 3);
  if (!asserts && threadIdx.x == 3) __trap();
}

static void expect_to_stick(bool asserts, cudaError_t error) {
  int* x = managed<int>(2, 1);
  stop<<<2, 8>>>(asserts);
  add_to<<<1, 1>>>(x, x + 1);
  CHECK_CUDA(cudaGetLastError());
  CHECK(cudaDeviceSynchronize() == error);
  CHECK(*x == 1);
  CHECK(cudaGetLastError() == error);
  CHECK(cudaMalloc(&x, 4) == error);
}

SCENARIO(trapping) { expect_to_stick(false, cudaErrorLaunchFailure); }

SCENARIO(asserting) { expect_to_stick(true, cudaErrorAssert); }

int main(int count, char** arguments) {
  if (count == 1) {
    for (const auto& [name, run] : scenarios) std::puts(name.c_str());
    return 0;
  }
  scenarios.at(arguments[1])();
  return check::status();
}

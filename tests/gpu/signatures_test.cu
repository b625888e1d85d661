// What derivatives of device code take and give, against manually derived values.
#include <adjoin/adjoin.h>
#include <cuComplex.h>

#include <cmath>
#include <vector>

#include "check.h"

namespace {

template <class T>
T* managed(const std::vector<T>& values) {
  T* memory = nullptr;
  CHECK(cudaMallocManaged(&memory, values.size() * sizeof(T)) == cudaSuccess);
  for (std::size_t i = 0; i < values.size(); ++i) memory[i] = values[i];
  return memory;
}

template <class T>
T* managed(int count, T value) {
  return managed(std::vector<T>(count, value));
}

void wait() { CHECK(cudaDeviceSynchronize() == cudaSuccess); }

}  // namespace

struct Spring {
  float stiffness;
  float3 anchor;
  int first;
};

template <class T>
__global__ void pull(const float4* bodies, T* energy, Spring spring, T scale, int n) {
  const int i = spring.first + blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float4 body = __ldg(bodies + i);
  spring.anchor.x += body.w;
  energy[i] = scale * spring.stiffness * (body.x - spring.anchor.x) * (body.y - spring.anchor.y);
}

ADJOIN_REVERSE(pull<float>, bodies, energy, spring, scale)
__global__ void pull_reverse(const float4* bodies, float4* d_bodies, float* energy, float* d_energy,
                             Spring spring, Spring* d_spring, float scale, float* d_scale, int n);
ADJOIN_FORWARD(pull<float>, energy, spring, scale)
__global__ void pull_forward(const float4* bodies, float* energy, float* d_energy, Spring spring,
                             Spring d_spring, float scale, float d_scale, int n);
using Pair = adjoin::Lanes<float, 2>;
ADJOIN_REVERSE(pull<float>, energy, spring, scale, width = 2)
__global__ void pull_wide(const float4* bodies, float* energy, Pair* d_energy, Spring spring,
                          adjoin::Lanes<Spring, 2>* d_spring, float scale, Pair* d_scale, int n);

void sums_adjoints_of_values_over_threads() {
  constexpr int n = 101, pulled = 100;
  const Spring spring{3, {1, 2, 0}, 1};
  const float4* bodies = managed(n, float4{6, 4, 0, 1});  // Its energy is 0.5 * 3 * 4 * 2.
  float4* d_bodies = managed(n, float4{});
  float *energy = managed(n, 0.0F), *d_energy = managed(n, 1.0F), *d_scale = managed(1, 1.0F);
  Spring* d_spring = managed(1, Spring{});
  pull_reverse<<<3, 40>>>(bodies, d_bodies, energy, d_energy, spring, d_spring, 0.5F, d_scale, n);
  wait();
  CHECK_NEAR(energy[7], 12);
  CHECK_NEAR(*d_scale, 1 + pulled * 24);
  CHECK_NEAR(d_spring->stiffness, pulled * 4);
  CHECK_NEAR(d_spring->anchor.x, pulled * -3);
  CHECK_NEAR(d_spring->anchor.y, pulled * -6);
  CHECK(d_bodies[7].x == 3 && d_bodies[7].y == 6 && d_bodies[7].z == 0 && d_bodies[7].w == -3);
  CHECK(d_bodies[0].x == 0 && d_energy[0] == 1 && d_energy[7] == 0);

  pull_forward<<<3, 40>>>(bodies, energy, d_energy, spring, {1, {1, 0, 0}, 0}, 0.5F, 1, n);
  wait();
  CHECK_NEAR(d_energy[7], 4 - 3 + 24);

  auto* d_springs = managed(1, adjoin::Lanes<Spring, 2>{});
  Pair* d_scales = managed(1, Pair{});
  pull_wide<<<3, 40>>>(bodies, energy, managed(n, Pair{1, 2}), spring, d_springs, 0.5F, d_scales,
                       n);
  wait();
  CHECK_NEAR((*d_springs)[1].anchor.y, 2 * pulled * -6);
  CHECK_NEAR((*d_scales)[0], pulled * 24);
}

__global__ void rotate(const cuDoubleComplex* z, cuDoubleComplex factor, double* size) {
  size[threadIdx.x] = cuCabs(cuCdiv(cuCmul(z[threadIdx.x], factor), make_cuDoubleComplex(0, 2)));
}

ADJOIN_REVERSE(rotate, z, factor, size)
__global__ void rotate_reverse(const cuDoubleComplex* z, cuDoubleComplex* d_z,
                               cuDoubleComplex factor, cuDoubleComplex* d_factor, double* size,
                               double* d_size);

void differentiates_complex_numbers() {
  cuDoubleComplex *d_z = managed(2, cuDoubleComplex{}), *d_factor = managed(1, cuDoubleComplex{});
  double* size = managed(2, 0.0);
  rotate_reverse<<<1, 2>>>(managed(2, cuDoubleComplex{3, 4}), d_z, {5, 12}, d_factor, size,
                           managed(2, 1.0));
  wait();
  CHECK_NEAR(size[1], 5 * 13 / 2.0);
  CHECK_NEAR(d_z[1].y, 13 / 2.0 * 4 / 5);
  CHECK_NEAR(d_factor->x, 2 * 5 / 2.0 * 5 / 13);
}

class Polynomial {
 public:
  __host__ __device__ explicit Polynomial(double c) : coefficients_{c, 2 * c, 3 * c} {}

  __host__ __device__ double operator()(const double* x) const {
    double sum = 0;
    for (int k = 2; k >= 0; --k) sum = sum * *x + coefficients_[k];
    return sum;
  }

 private:
  double coefficients_[3];
};

ADJOIN_GRADIENT(Polynomial::operator(), x)
__host__ __device__ double polynomial_gradient(const Polynomial& p, const double* x, double* d_x);

__device__ double cubic(const double* x) { return x[0] * x[0] * x[1]; }

ADJOIN_HESSIAN(cubic, x[2])
__device__ double cubic_hessian(const double* x, double* hessian);

/// Differentiated once for each side.
__host__ __device__ double sided(double x) {
#ifdef __CUDA_ARCH__
  return 3 * x;
#else
  return x * x;
#endif
}

ADJOIN_GRADIENT(sided, x)
__host__ __device__ double sided_gradient(double x, double& d_x);
ADJOIN_GRADIENT(sided, x)
double sided_on_host(double x, double& d_x);

/// All threads add to `shared_slope`, and each to a variable of its own.
__global__ void calls_derivatives(const double* x, double* shared_slope, double* out) {
  double own_slope = 0, hessian[4];
  polynomial_gradient(Polynomial(1), x, shared_slope);
  polynomial_gradient(Polynomial(2), x, &own_slope);
  sided_gradient(x[0], own_slope);
  cubic_hessian(x, hessian);
  out[threadIdx.x] = own_slope + 1000 * hessian[1];
}

void device_functions_add_to_any_memory() {
  double *slope = managed(1, 0.0), *out = managed(40, 0.0);
  calls_derivatives<<<1, 40>>>(managed<double>({2, 5}), slope, out);
  wait();
  CHECK_NEAR(*slope, 40 * 14);
  CHECK_NEAR(out[39], 28 + 3 + 1000 * 4);

  const double x = 2;
  double on_host = 0;
  CHECK_NEAR(polynomial_gradient(Polynomial(1), &x, &on_host), 17);
  sided_gradient(x, on_host);
  sided_on_host(x, on_host);
  CHECK_NEAR(on_host, 14 + 4 + 4);
}

__global__ void squash(double* work, const double* weights, double* total) {
  work[threadIdx.x] *= work[threadIdx.x] * weights[threadIdx.x];
  atomicAdd(total, work[threadIdx.x]);
}

/// The sum of `weights[i] * x[i]^2`, for `x` on the host.
double loss(const double* x, const double* weights, double* work, int n) {
  double result = 0, *total = nullptr;
  if (cudaMalloc(&total, sizeof result) != cudaSuccess) return NAN;
  cudaMemcpy(total, &result, sizeof result, cudaMemcpyHostToDevice);
  cudaMemcpy(work, x, n * sizeof(double), cudaMemcpyHostToDevice);
  squash<<<1, n>>>(work, weights, total);
  cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
  cudaFree(total);
  return result;
}

ADJOIN_GRADIENT(loss, x, scratch(work[n]))
double loss_gradient(const double* x, double* d_x, const double* weights, double* work, int n);
ADJOIN_PULLBACK(loss, x, scratch(work[n]), return)
adjoin::Pullback loss_split(const double* x, double* d_x, const double* weights, double* work,
                            int n, const double& seed);

double own_loss(const double* x, const double* weights, int n) {
  double* work = nullptr;
  cudaMalloc(&work, n * sizeof(double));
  const double result = loss(x, weights, work, n);
  cudaFree(work);
  return result;
}

ADJOIN_HESSIAN(own_loss, x[n])
double loss_hessian(const double* x, const double* weights, int n, double* hessian);

void host_functions_have_every_driver() {
  const double x[] = {1, 2, 3};
  const double* weights = managed<double>({4, 5, 6});
  double* work = nullptr;
  CHECK(cudaMalloc(&work, sizeof x) == cudaSuccess);
  double d_x[3] = {}, hessian[9];
  CHECK_NEAR(loss_gradient(x, d_x, weights, work, 3), 78);
  CHECK_NEAR(d_x[2], 36);

  double seed = 0;
  auto backward = loss_split(x, d_x, weights, work, 3, seed);
  CHECK(cudaMemset(work, 0, sizeof x) == cudaSuccess);
  seed = 2;
  backward();
  CHECK_NEAR(d_x[2], 3 * 36);

  loss_hessian(x, weights, 3, hessian);
  for (int i = 0; i < 9; ++i) CHECK_NEAR(hessian[i], i % 4 == 0 ? 2 * weights[i / 4] : 0);

  // No block is that large, so the launch fails.
  std::vector<double> many(2000), d_many(2000);
  CHECK(check::throws<adjoin::Error>(
      [&] { loss_gradient(many.data(), d_many.data(), managed(many), managed(many), 2000); }));
  adjoin::release_memory();
}

int main() {
  sums_adjoints_of_values_over_threads();
  differentiates_complex_numbers();
  device_functions_add_to_any_memory();
  host_functions_have_every_driver();
  return check::status();
}

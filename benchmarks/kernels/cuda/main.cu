// Times Adjoin's gradients of six kernels against their primals and against manually derived
// gradients. With --check it only compares their results, at tiny sizes. Exits with 77 if there is
// no GPU.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <limits>

#include "elementwise.cuh"
#include "gather.cuh"
#include "n_body.cuh"
#include "problem.h"
#include "product.cuh"
#include "reduction.cuh"
#include "stencil.cuh"

namespace {

using Numbers = std::vector<float>;

/// What `call` leaves in each array.
std::vector<Numbers> results(const Problem& problem, const std::function<void()>& call) {
  problem.reset();
  call();
  require(cudaGetLastError());
  std::vector<Numbers> all;
  for (const Problem::Array& array : problem.arrays()) {
    Numbers& numbers = all.emplace_back(array.length);
    require(cudaMemcpy(numbers.data(), array.data, sizeof(float) * array.length,
                       cudaMemcpyDeviceToHost));
  }
  return all;
}

/// `tolerance` is relative to the largest entry.
bool matches(const Numbers& found, const Numbers& expected, float tolerance,
             const std::string& what) {
  float largest = 0;
  for (const float number : expected) largest = std::max(largest, std::abs(number));
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (std::isfinite(largest) && std::abs(found[i] - expected[i]) <= tolerance * largest) continue;
    std::printf("%s: entry %zu is %g, not %g\n", what.c_str(), i, found[i], expected[i]);
    return false;
  }
  return true;
}

/// Whether the gradients agree with each other, and their values with the primal's.
bool agree(const Problem& problem, float tolerance) {
  const std::vector<Numbers> primal = results(problem, problem.primal);
  const std::vector<Numbers> adjoin = results(problem, problem.adjoin);
  const std::vector<Numbers> manual = results(problem, problem.manual);
  bool all = true;
  for (std::size_t i = 0; i < primal.size(); ++i) {
    const Problem::Array& array = problem.arrays()[i];
    const std::string what = problem.name + ", " + array.name;
    if (array.role == Problem::Role::Adjoint) {
      all &= matches(adjoin[i], manual[i], tolerance, what + ", Adjoin against manual");
    } else {
      all &= matches(adjoin[i], primal[i], tolerance, what + ", Adjoin against primal");
      all &= matches(manual[i], primal[i], tolerance, what + ", manual against primal");
    }
  }
  return all;
}

/// The calls take turns, so that a change in the GPU's clock does not favour one.
void print_times(const Problem& problem) {
  constexpr int rounds = 10;
  cudaEvent_t start = nullptr, stop = nullptr;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  const std::array calls = {problem.primal, problem.adjoin, problem.manual};
  std::array<float, 3> least;
  least.fill(std::numeric_limits<float>::infinity());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < calls.size(); ++i) {
      problem.reset();
      require(cudaEventRecord(start));
      calls[i]();
      require(cudaEventRecord(stop));
      require(cudaEventSynchronize(stop));
      float milliseconds = 0;
      require(cudaEventElapsedTime(&milliseconds, start, stop));
      least[i] = std::min(least[i], milliseconds);
    }
  }
  require(cudaEventDestroy(start));
  require(cudaEventDestroy(stop));
  const auto [primal, adjoin, manual] = least;
  std::printf("| %s | %s | %.3f | %.2f | %.2f | %.2f |\n", problem.name.c_str(),
              problem.size.c_str(), primal, adjoin / primal, manual / primal, adjoin / manual);
}

}  // namespace

int main(int argc, char** argv) {
  const bool only_checks = argc == 2 && std::strcmp(argv[1], "--check") == 0;
  if (argc > 1 && !only_checks) {
    std::fprintf(stderr, "usage: %s [--check]\n", argv[0]);
    return 2;
  }
  cudaDeviceProp gpu{};
  if (const cudaError_t status = cudaGetDeviceProperties(&gpu, 0); status != cudaSuccess) {
    std::printf("Skipped: %s\n", cudaGetErrorString(status));
    return 77;
  }
  if (!only_checks)
    std::printf(
        "On %s:\n\n"
        "| kernel | size | primal, ms | Adjoin / primal | manual / primal | Adjoin / manual |\n"
        "|---|---|---|---|---|---|\n",
        gpu.name);

  int status = 0;
  for (const auto make : {elementwise_problem, product_problem, reduction_problem, stencil_problem,
                          gather_problem, n_body_problem}) {
    const Problem problem = make(only_checks);
    // At full size, sums of 100,000 floats are taken in different orders.
    if (!agree(problem, only_checks ? 1e-5F : 1e-3F))
      status = 1;
    else if (only_checks)
      std::printf("%s: the gradients agree\n", problem.name.c_str());
    else
      print_times(problem);
    std::fflush(stdout);
  }
  return status;
}

// Declares the derivatives of a kernel or a host function in every mode, and checks them against
// finite differences. The function is `f(const double* x, double* y, int n)`, on device memory;
// `y` is an input as well as the output.
#pragma once

#include <adjoin/adjoin.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <tuple>
#include <vector>

constexpr int width = 2;
using Wide = adjoin::Lanes<double, width>;

#define FIRST_ORDER(qualifier, f)                                                              \
  ADJOIN_FORWARD(f, x, y)                                                                               \
  qualifier void f##_forward(const double* x, const double* dx, double* y, double* dy, int n); \
  ADJOIN_REVERSE(f, x, y)                                                                               \
  qualifier void f##_reverse(const double* x, double* dx, double* y, double* dy, int n);       \
  ADJOIN_REVERSE(f, x, y, width = width)                                                                               \
  qualifier void f##_reverse_wide(const double* x, Wide* dx, double* y, Wide* dy, int n)

#define ALL_MODES(qualifier, f)                                                                 \
  FIRST_ORDER(qualifier, f);                                                                    \
  ADJOIN_FORWARD(f, x, y, width = width)                                                                                \
  qualifier void f##_forward_wide(const double* x, const Wide* dx, double* y, Wide* dy, int n); \
  ADJOIN_FORWARD(f##_reverse, x, dx, y, dy)                                                                                \
  qualifier void f##_hessian(const double* x, const double* tx, double* dx, double* tdx,        \
                             double* y, double* ty, double* dy, double* tdy, int n);            \
  ADJOIN_REVERSE(f##_reverse, x, dx, y, dy)                                                                                \
  qualifier void f##_reverse_reverse(const double* x, double* ax, double* dx, double* adx,      \
                                     double* y, double* ay, double* dy, double* ady, int n)

/// After the function come the other members of its `modes::Case`.
#define CHECK_FIRST_ORDER(f, ...) \
  modes::check_first_order({#f, __VA_ARGS__}, f, f##_forward, f##_reverse, f##_reverse_wide)
#define CHECK_ALL_MODES(f, ...)                                                              \
  CHECK_FIRST_ORDER(f, __VA_ARGS__);                                                         \
  modes::check_other_modes({#f, __VA_ARGS__}, f, f##_forward_wide, f##_reverse, f##_hessian, \
                           f##_reverse_reverse)

namespace modes {

struct Case {
  const char* name;
  int n;
  int x_length, y_length;
  dim3 grid = 0, block = 0;  // A host function has none.
  unsigned shared_bytes = 0;
};

using Numbers = std::vector<double>;
using Arrays = std::vector<Numbers>;

inline int failures = 0;
/// If set, only the case of this name runs.
inline const char* chosen = nullptr;

inline void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::printf("CUDA failed: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

inline Arrays random_like(const Arrays& shape) {
  static std::mt19937 generator(1);
  Arrays arrays = shape;
  for (Numbers& array : arrays)
    for (double& number : array) number = std::uniform_real_distribution<>(0.2, 1.2)(generator);
  return arrays;
}

/// Runs `function` on copies of `arrays`, and returns what it leaves in them.
template <class... Parameters>
Arrays run(const Case& c, void (*function)(Parameters...), Arrays arrays, unsigned shares = 1) {
  std::vector<double*> pointers(arrays.size());
  std::vector<void*> arguments;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const std::size_t bytes = arrays[i].size() * sizeof(double);
    require(cudaMalloc(&pointers[i], bytes));
    require(cudaMemcpy(pointers[i], arrays[i].data(), bytes, cudaMemcpyHostToDevice));
    arguments.push_back(&pointers[i]);
  }
  int n = c.n;
  arguments.push_back(&n);
  if (c.grid.x != 0) {
    require(cudaLaunchKernel(reinterpret_cast<const void*>(function), c.grid, c.block,
                             arguments.data(), shares * c.shared_bytes, nullptr));
  } else {
    void** next = arguments.data();
    std::apply(function, std::tuple<Parameters...>{*static_cast<Parameters*>(*next++)...});
  }
  require(cudaDeviceSynchronize());
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    require(cudaMemcpy(arrays[i].data(), pointers[i], arrays[i].size() * sizeof(double),
                       cudaMemcpyDeviceToHost));
    require(cudaFree(pointers[i]));
  }
  return arrays;
}

/// `a + factor * b`
inline Arrays moved(Arrays a, double factor, const Arrays& b) {
  for (std::size_t i = 0; i < a.size(); ++i)
    for (std::size_t j = 0; j < a[i].size(); ++j) a[i][j] += factor * b[i][j];
  return a;
}

/// The slope of `function` along `direction`, by central differences of the fourth order.
template <class Function>
Arrays slope(const Case& c, Function function, const Arrays& at, const Arrays& direction,
             unsigned shares = 1) {
  constexpr double step = 1e-5;
  Arrays sum = moved(at, -1, at);
  for (const auto& [distance, weight] : {std::pair(1, 8), {-1, -8}, {2, -1}, {-2, 1}})
    sum = moved(sum, weight / (12 * step),
                run(c, function, moved(at, distance * step, direction), shares));
  return sum;
}

inline double dot(const Arrays& a, const Arrays& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    for (std::size_t j = 0; j < a[i].size(); ++j) sum += a[i][j] * b[i][j];
  return sum;
}

inline void expect_near(const Case& c, const char* mode, const Arrays& found,
                        const Arrays& wanted) {
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    double scale = 1;
    for (const double number : wanted[i]) scale = std::max(scale, std::abs(number));
    for (std::size_t j = 0; j < wanted[i].size(); ++j) {
      if (std::abs(found[i][j] - wanted[i][j]) <= 1e-8 * scale) continue;
      std::printf("FAILED %s, %s: element %zu of array %zu is %.12g, not %.12g\n", c.name, mode, j,
                  i, found[i][j], wanted[i][j]);
      ++failures;
      return;
    }
  }
}

/// Each primal followed by its shadow, whose lanes are `shadows`.
inline Arrays paired(const Arrays& primals, const std::vector<Arrays>& shadows) {
  Arrays all;
  for (std::size_t i = 0; i < primals.size(); ++i) {
    all.push_back(primals[i]);
    all.emplace_back();
    for (std::size_t j = 0; j < primals[i].size(); ++j)
      for (const Arrays& lane : shadows) all.back().push_back(lane[i][j]);
  }
  return all;
}

/// The primals in `all`, or one lane of the shadows.
inline Arrays part(const Arrays& all, int lane = -1, int lanes = 1) {
  Arrays arrays;
  for (std::size_t i = 0; i < all.size(); i += 2) {
    arrays.push_back(all[i]);
    for (std::size_t j = 0; lane >= 0 && j < all[i].size(); ++j)
      arrays.back()[j] = all[i + 1][j * lanes + lane];
  }
  return arrays;
}

/// Checks a derivative of `primal`, which itself needs `shares` times the shared memory. An adjoint
/// is held to the slope along a random direction, which any wrong element would change.
template <class Primal, class Derivative>
void check(const Case& c, const char* mode, Primal primal, Derivative derivative, Arrays at,
           bool is_reverse, int lanes = 1, unsigned shares = 1) {
  at = random_like(at);
  std::vector<Arrays> seeds;
  for (int lane = 0; lane < lanes; ++lane) seeds.push_back(random_like(at));
  const Arrays result = run(c, derivative, paired(at, seeds), shares * (1 + lanes));
  expect_near(c, mode, part(result), run(c, primal, at, shares));
  for (int lane = 0; lane < lanes; ++lane) {
    const Arrays direction = is_reverse ? random_like(at) : seeds[lane];
    const Arrays tangent = slope(c, primal, at, direction, shares);
    const Arrays found = part(result, lane, lanes);
    if (is_reverse)
      expect_near(c, mode, {{dot(found, direction)}}, {{dot(seeds[lane], tangent)}});
    else
      expect_near(c, mode, found, tangent);
  }
}

template <class Primal, class Forward, class Reverse, class ReverseWide>
void check_first_order(const Case& c, Primal primal, Forward forward, Reverse reverse,
                       ReverseWide reverse_wide) {
  if (chosen != nullptr && std::strcmp(chosen, c.name) != 0) return;
  std::printf("%s\n", c.name);
  std::fflush(stdout);
  const Arrays shape = {Numbers(c.x_length), Numbers(c.y_length)};
  check(c, "forward", primal, forward, shape, false);
  check(c, "reverse", primal, reverse, shape, true);
  check(c, "reverse with lanes", primal, reverse_wide, shape, true, width);
}

/// Second derivatives are held to differences of the first, which has been checked.
template <class Primal, class ForwardWide, class Reverse, class Hessian, class ReverseReverse>
void check_other_modes(const Case& c, Primal primal, ForwardWide forward_wide, Reverse reverse,
                       Hessian hessian, ReverseReverse reverse_reverse) {
  if (chosen != nullptr && std::strcmp(chosen, c.name) != 0) return;
  const Numbers x(c.x_length), y(c.y_length);
  check(c, "forward with lanes", primal, forward_wide, {x, y}, false, width);
  check(c, "forward over reverse", reverse, hessian, {x, x, y, y}, false, 1, 2);
  check(c, "reverse over reverse", reverse, reverse_reverse, {x, x, y, y}, true, 1, 2);
}

inline void start(int argc, char** argv) { chosen = argc > 1 ? argv[1] : nullptr; }
inline int finish() { return failures == 0 ? 0 : 1; }

}  // namespace modes

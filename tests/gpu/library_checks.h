// Checks each mode of a function of host scalars and a device array. The oracle is the function
// itself, and so the library: first derivatives must match its differences, and second derivatives
// the differences of the first. The stencil is exact for polynomials of degree 4.
#pragma once

#include <adjoin/adjoin.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "check.h"

namespace library_checks {

constexpr int scalar_count = 4, state_size = 768, width = 3;

/// The scalars, then the state.
using Point = std::vector<double>;
using Points = std::vector<Point>;
using Map = std::function<Points(const Points&)>;

inline void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::printf("CUDA failed: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

inline Point random_point() {
  static std::mt19937 engine;
  Point point(scalar_count + state_size);
  for (double& number : point) number = static_cast<double>(engine() % 2048) / 1024 - 1;
  return point;
}

/// One point, or with `Element` as `Lanes`, one for each lane.
template <class Real, class Element = Real>
class Arguments {
 public:
  explicit Arguments(const Point& point) : Arguments(Points{point}) {}
  explicit Arguments(const Points& points) : host_(lanes * (scalar_count + state_size)) {
    for (std::size_t i = 0; i < host_.size(); ++i) host_[i] = points[i % lanes][i / lanes];
    require(cudaMalloc(&state_, bytes));
    require(cudaMemcpy(state_, scalars() + scalar_count, bytes, cudaMemcpyHostToDevice));
    require(cudaDeviceSynchronize());
  }
  Arguments(const Arguments&) = delete;
  ~Arguments() { cudaFree(state_); }

  Element* scalars() { return reinterpret_cast<Element*>(host_.data()); }
  Element* state() { return state_; }

  Point read(std::size_t lane = 0) {
    require(cudaDeviceSynchronize());
    require(cudaMemcpy(scalars() + scalar_count, state_, bytes, cudaMemcpyDeviceToHost));
    Point point;
    for (std::size_t i = lane; i < host_.size(); i += lanes) point.push_back(host_[i]);
    return point;
  }

 private:
  static constexpr std::size_t lanes = sizeof(Element) / sizeof(Real);
  static constexpr std::size_t bytes = sizeof(Element) * state_size;

  std::vector<Real> host_;
  Element* state_ = nullptr;
};

inline Points slope(const Map& map, const Points& at, const Points& along) {
  constexpr double step = 1.0 / 512;
  Points sum(at.size(), Point(at[0].size()));
  for (const int k : {-2, -1, 1, 2}) {
    Points moved = at;
    for (std::size_t p = 0; p < at.size(); ++p)
      for (std::size_t i = 0; i < at[p].size(); ++i) moved[p][i] += k * step * along[p][i];
    const Points values = map(moved);
    const double weight = (std::abs(k) == 1 ? 8.0 * k : -0.5 * k) / (12 * step);
    for (std::size_t p = 0; p < at.size(); ++p)
      for (std::size_t i = 0; i < at[p].size(); ++i) sum[p][i] += weight * values[p][i];
  }
  return sum;
}

/// One trial: a point, two directions and two seeds.
struct Trial {
  std::string name;
  Point point = random_point(), direction = random_point(), other_direction = random_point();
  Point seed = random_point(), other_seed = random_point();
  std::vector<bool> is_lost = std::vector<bool>(point.size());
  double tolerance = 1e-8;

  /// Ignores an output that is undefined.
  void lose(std::size_t i) {
    is_lost[i] = true;
    seed[i] = other_seed[i] = 0;
  }

  void expect(const char* what, double got, double want, double scale) const {
    if (std::fabs(got - want) <= tolerance * scale) return;
    ++check::failures;
    std::printf("%s: %s is %.17g, expected %.17g\n", name.c_str(), what, got, want);
  }

  void expect(const char* what, const Point& got, const Point& want) const {
    const int before = check::failures;
    for (std::size_t i = 0; i < got.size() && check::failures == before; ++i)
      if (!is_lost[i]) expect(what, got[i], want[i], 10 + std::fabs(want[i]));
  }

  /// Any wrong element of an adjoint would disturb its product with a random direction.
  void expect_transposes(const char* what, const Points& adjoints, const Points& directions,
                         const Points& seeds, const Points& tangents) const {
    double got = 0, want = 0;
    for (std::size_t p = 0; p < adjoints.size(); ++p) {
      for (std::size_t i = 0; i < adjoints[p].size(); ++i) {
        got += adjoints[p][i] * directions[p][i];
        if (seeds[p][i] != 0) want += seeds[p][i] * tangents[p][i];
      }
    }
    expect(what, got, want, 100 + std::fabs(want));
  }
};

template <class Call, class Real = double>
using Primal = void (*)(const Call&, Real*, Real*);
template <class Call, class Real = double, class Shadow = Real>
using First = void (*)(const Call&, Real*, Shadow*, Real*, Shadow*);
template <class Call>
using Second = void (*)(const Call&, double*, double*, double*, double*, double*, double*, double*,
                        double*);

template <class Call>
Map as_map(Primal<Call> primal, const Call& call) {
  return [=](const Points& in) {
    Arguments<double> x(in[0]);
    primal(call, x.scalars(), x.state());
    return Points{x.read()};
  };
}

template <class Call, class Real>
Map as_map(First<Call, Real> derivative, const Call& call) {
  return [=](const Points& in) {
    Arguments<Real> x(in[0]), d(in[1]);
    derivative(call, x.scalars(), d.scalars(), x.state(), d.state());
    return Points{x.read(), d.read()};
  };
}

/// The outer shadows of a derivative's two arguments, given as `shadows`, after the call.
template <class Call>
Points outer_shadows(Second<Call> derivative, const Call& call, const Points& at,
                     const Points& shadows) {
  Arguments<double> x(at[0]), d(at[1]), outer_x(shadows[0]), outer_d(shadows[1]);
  derivative(call, x.scalars(), outer_x.scalars(), d.scalars(), outer_d.scalars(), x.state(),
             outer_x.state(), d.state(), outer_d.state());
  return {outer_x.read(), outer_d.read()};
}

inline void check_first_order(const Trial& t, const Map& primal, const Map& forward,
                              const Map& reverse) {
  const Point value = primal({t.point})[0];
  const Points tangent = slope(primal, {t.point}, {t.direction});
  const Points pushed = forward({t.point, t.direction}), pulled = reverse({t.point, t.seed});
  t.expect("forward mode's value", pushed[0], value);
  t.expect("a tangent", pushed[1], tangent[0]);
  t.expect("reverse mode's value", pulled[0], value);
  t.expect_transposes("an adjoint", {pulled[1]}, {t.direction}, {t.seed}, tangent);
}

using Batch = adjoin::Lanes<double, width>;

template <class Call>
struct Modes {
  Primal<Call> primal;
  First<Call> forward, reverse;
  First<Call, double, Batch> batched_forward, batched_reverse;
  Second<Call> forward_over_reverse, reverse_over_reverse, reverse_over_forward;

  void check(const Trial& t, const Call& call) const {
    const Map push = as_map(forward, call), pull = as_map(reverse, call);
    check_first_order(t, as_map(primal, call), push, pull);
    check_lanes(t, call, batched_forward, push, {t.direction, t.other_direction, t.point});
    check_lanes(t, call, batched_reverse, pull, {t.seed, t.other_seed, t.seed});

    const Points seeded = {t.point, t.seed}, along = {t.direction, t.other_seed};
    const Points curvature = slope(pull, seeded, along);
    const Points tangents = outer_shadows(forward_over_reverse, call, seeded, along);
    for (const int p : {0, 1}) t.expect("forward over reverse", tangents[p], curvature[p]);
    const Points seeds = {t.other_seed, t.other_direction};
    t.expect_transposes("reverse over reverse",
                        outer_shadows(reverse_over_reverse, call, seeded, seeds), along, seeds,
                        curvature);

    const Points directed = {t.point, t.direction}, both = {t.other_direction, t.direction};
    const Points both_seeds = {t.seed, t.other_seed};
    t.expect_transposes("reverse over forward",
                        outer_shadows(reverse_over_forward, call, directed, both_seeds), both,
                        both_seeds, slope(push, directed, both));
  }

 private:
  static void check_lanes(const Trial& t, const Call& call, First<Call, double, Batch> batched,
                          const Map& single, const Points& shadows) {
    Arguments<double> x(t.point);
    Arguments<double, Batch> d(shadows);
    batched(call, x.scalars(), d.scalars(), x.state(), d.state());
    for (int lane = 0; lane < width; ++lane)
      t.expect("a lane", d.read(lane), single({t.point, shadows[lane]})[1]);
  }
};

}  // namespace library_checks

#define DECLARE_MODE(mode, name, Call, Real, ...)                                               \
  mode(__VA_ARGS__, scalars, state) void name(const Call& call, Real* scalars, Real* d_scalars, \
                                              Real* state, Real* d_state)

/// Declares `name_forward` and `name_reverse`, for a function `(call, scalars, state)`.
#define DECLARE_FIRST_ORDER(name, Call, Real, ...)                       \
  DECLARE_MODE(ADJOIN_FORWARD, name##_forward, Call, Real, __VA_ARGS__); \
  DECLARE_MODE(ADJOIN_REVERSE, name##_reverse, Call, Real, __VA_ARGS__)

#define DECLARE_BATCHED(mode, name, Call, ...)                                            \
  mode(__VA_ARGS__, scalars, state, width = 3) void name(                                 \
      const Call& call, double* scalars, library_checks::Batch* d_scalars, double* state, \
      library_checks::Batch* d_state)

#define DECLARE_SECOND_ORDER(mode, name, Call, inner)                                              \
  mode(inner, scalars, d_scalars, state, d_state) void name(                                       \
      const Call& call, double* scalars, double* o_scalars, double* d_scalars, double* od_scalars, \
      double* state, double* o_state, double* d_state, double* od_state)

/// Declares every mode of a function of doubles, and lists them in `name_modes`.
#define DECLARE_ALL_MODES(name, Call, ...)                                                 \
  DECLARE_FIRST_ORDER(name, Call, double, __VA_ARGS__);                                    \
  DECLARE_BATCHED(ADJOIN_FORWARD, name##_forward_lanes, Call, __VA_ARGS__);                \
  DECLARE_BATCHED(ADJOIN_REVERSE, name##_reverse_lanes, Call, __VA_ARGS__);                \
  DECLARE_SECOND_ORDER(ADJOIN_FORWARD, name##_forward_over_reverse, Call, name##_reverse); \
  DECLARE_SECOND_ORDER(ADJOIN_REVERSE, name##_reverse_over_reverse, Call, name##_reverse); \
  DECLARE_SECOND_ORDER(ADJOIN_REVERSE, name##_reverse_over_forward, Call, name##_forward); \
  const library_checks::Modes<Call> name##_modes = {__VA_ARGS__,                           \
                                                    name##_forward,                        \
                                                    name##_reverse,                        \
                                                    name##_forward_lanes,                  \
                                                    name##_reverse_lanes,                  \
                                                    name##_forward_over_reverse,           \
                                                    name##_reverse_over_reverse,           \
                                                    name##_reverse_over_forward}

#include <gtest/gtest.h>

#include <algorithm>
#include <initializer_list>
#include <numeric>
#include <random>
#include <sstream>
#include <vector>

#include "calls.h"
#include "reference.h"

namespace {

using enum Routine;

/// Every combination of the options that `routine` takes.
std::vector<Call> calls_of(Routine routine) {
  std::vector<Call> calls = {{routine}};
  const auto vary = [&]<class Value>(Value Call::* option, std::initializer_list<Value> values,
                                     std::initializer_list<Routine> takers) {
    if (std::ranges::count(takers, routine) == 0) return;
    for (Call call : std::exchange(calls, {})) {
      for (const Value value : values) {
        call.*option = value;
        calls.push_back(call);
      }
    }
  };
  const auto transposes = {CblasNoTrans, CblasTrans, CblasConjTrans};
  vary(&Call::layout, {CblasRowMajor, CblasColMajor}, {Gemv, Ger, Gemm, Syrk, Trsv, Trsm});
  vary(&Call::op_a, transposes, {Gemv, Gemm, Syrk, Trsv, Trsm});
  vary(&Call::op_b, transposes, {Gemm});
  vary(&Call::side, {CblasLeft, CblasRight}, {Trsm});
  vary(&Call::uplo, {CblasUpper, CblasLower}, {Syrk, Trsv, Trsm});
  vary(&Call::diag, {CblasNonUnit, CblasUnit}, {Trsv, Trsm});
  vary(&Call::m, {0, 1, 3}, {Gemv, Ger, Gemm, Trsm});
  vary(&Call::n, {0, 1, 4}, {Gemv, Ger, Gemm, Syrk, Trsv, Trsm});
  vary(&Call::n, {-1, 0, 1, 7}, {Dot, Nrm2, Axpy, Scal, Copy});
  vary(&Call::k, {0, 1, 2}, {Gemm, Syrk});
  vary(&Call::b_is_a, {false, true}, {Dot, Ger, Gemm});
  // Level 1 allows a stride of zero. Libraries disagree about nrm2 with a stride below 1.
  const auto any_stride = {1, 3, 0, -1, -2}, nonzero_stride = {1, 3, -1, -2};
  vary(&Call::lda, {1, 3}, {Nrm2});
  vary(&Call::lda, any_stride, {Dot});
  vary(&Call::ldb, any_stride, {Dot, Axpy, Copy});
  vary(&Call::ldc, any_stride, {Axpy, Scal, Copy});
  vary(&Call::lda, nonzero_stride, {Ger});
  vary(&Call::ldb, nonzero_stride, {Gemv, Ger});
  vary(&Call::ldc, nonzero_stride, {Gemv, Trsv});
  // For a matrix, first choose the gap between its lines, then add their length.
  vary(&Call::lda, {0, 1}, {Gemv, Gemm, Syrk, Trsv, Trsm});
  vary(&Call::ldb, {0, 2}, {Gemm});
  vary(&Call::ldc, {0, 2}, {Ger, Gemm, Syrk, Trsm});
  for (Call& call : calls) {
    const auto line = [&](int rows, int columns, CBLAS_TRANSPOSE op = CblasNoTrans) {
      return std::max(1, (call.layout == CblasRowMajor) == (op == CblasNoTrans) ? columns : rows);
    };
    const int m = routine == Syrk ? call.n : call.m, n = call.n, k = call.k;
    if (routine == Gemv) call.lda += line(m, n);
    if (routine == Gemm || routine == Syrk) call.lda += line(m, k, call.op_a);
    if (routine == Trsv || (routine == Trsm && call.side == CblasRight)) call.lda += line(n, n);
    if (routine == Trsm && call.side == CblasLeft) call.lda += line(m, m);
    if (routine == Gemm) call.ldb += line(k, n, call.op_b);
    if (routine == Ger || routine == Gemm || routine == Syrk || routine == Trsm)
      call.ldc += line(m, n);
  }
  return calls;
}

std::string describe(const Call& c, const State& point) {
  std::ostringstream text;
  text << "layout " << c.layout << ", ops " << c.op_a << ' ' << c.op_b << ", side " << c.side
       << ", uplo " << c.uplo << ", diag " << c.diag << ", sizes " << c.m << ' ' << c.n << ' '
       << c.k << ", strides " << c.lda << ' ' << c.ldb << ' ' << c.ldc << ", b is a " << c.b_is_a
       << ", alpha " << point[alpha_at] << ", beta " << point[beta_at];
  return text.str();
}

template <class Real>
std::array<Real, state_size> as(const auto& from) {
  std::array<Real, state_size> to;
  std::ranges::copy(from, to.begin());
  return to;
}

long double inner(const auto& x, const State& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0L);
}

template <class Real>
using Derivative = void (*)(const Call&, const Real*, Real*, Real*);

class Blas : public testing::TestWithParam<Routine> {
 protected:
  /// Runs `check` with each call, until one fails. At 0 and 1, BLAS takes shortcuts.
  void for_each_call(auto check) {
    const std::pair<double, double> scalars[] = {{0.75, -1.25}, {0, 1}, {1, 0}, {0, 0}};
    for (const Call& each : calls_of(GetParam())) {
      for (const auto& [alpha, beta] : scalars) {
        call = each;
        point = random();
        point[alpha_at] = alpha;
        point[beta_at] = beta;
        check();
        ASSERT_FALSE(HasFailure()) << describe(call, point);
      }
    }
  }

  /// Numbers away from zero, so that any of them can be a pivot. Constant inputs get zero.
  State random(int active = All) {
    State state;
    for (int i = 0; i < state_size; ++i) {
      const int input = i == alpha_at ? Alpha : i == beta_at ? Beta : i < b_at ? A : B;
      const float number = std::uniform_real_distribution<float>(-0.5, 0.5)(engine_);
      state[i] = i >= c_at || (active & input) ? number + std::copysign(0.75f, number) : 0;
    }
    return state;
  }

  void expect_near(long double actual, long double expected) const {
    EXPECT_NEAR(actual, expected, tolerance * (1 + std::abs(expected)));
  }
  void expect_near(const auto& actual, const State& expected) const {
    for (int i = 0; i < state_size; ++i)
      EXPECT_NEAR(actual[i], expected[i], tolerance * (1 + std::abs(expected[i]))) << "at " << i;
  }

  /// Reverse mode is checked along a random direction, which any wrong element would disturb.
  template <class Real>
  void check_both_modes(Derivative<Real> forward, Derivative<Real> reverse, int active) {
    if (call.b_is_a && !(active & A) != !(active & B)) return;
    const State direction = random(active), seed = random();
    const State value = reference(call, point), tangent = slope(call, point, direction);
    const auto constants = as<Real>(point);
    auto state = constants, d_state = as<Real>(direction);
    forward(call, constants.data(), state.data(), d_state.data());
    expect_near(state, value);
    expect_near(d_state, tangent);

    state = constants, d_state = as<Real>(seed);
    reverse(call, constants.data(), state.data(), d_state.data());
    expect_near(state, value);
    expect_near(inner(d_state, direction), inner(seed, tangent));
  }

  Call call = {};
  State point = {};
  double tolerance = 1e-5;

 private:
  std::mt19937 engine_;
};

TEST_P(Blas, DoublePrecision) {
  for_each_call([&] { check_both_modes(all_forward, all_reverse, All); });
}

TEST_P(Blas, SinglePrecision) {
  tolerance = 1e-3;
  for_each_call([&] { check_both_modes(single_forward, single_reverse, All); });
}

TEST_P(Blas, ConstantInputs) {
  for_each_call([&] {
    check_both_modes(none_forward, none_reverse, None);
    check_both_modes(alpha_and_a_forward, alpha_and_a_reverse, Alpha | A);
    check_both_modes(beta_and_b_forward, beta_and_b_reverse, Beta | B);
  });
}

TEST_P(Blas, Batched) {
  for_each_call([&] {
    const State directions[width] = {random(), random(), random()};
    const auto sweep = [&](auto derivative) {
      auto state = as<double>(point);
      std::array<Batch, state_size> d_state;
      for (int i = 0; i < state_size; ++i)
        for (int lane = 0; lane < width; ++lane) d_state[i][lane] = directions[lane][i];
      derivative(call, nullptr, state.data(), d_state.data());
      expect_near(state, reference(call, point));
      std::array<State, width> results;
      for (int i = 0; i < state_size; ++i)
        for (int lane = 0; lane < width; ++lane) results[lane][i] = d_state[i][lane];
      return results;
    };
    const auto tangents = sweep(batched_forward), adjoints = sweep(batched_reverse);
    const State probe = random(), tangent = slope(call, point, probe);
    for (int lane = 0; lane < width; ++lane) {
      expect_near(tangents[lane], slope(call, point, directions[lane]));
      expect_near(inner(adjoints[lane], probe), inner(directions[lane], tangent));
    }
  });
}

TEST_P(Blas, SecondDerivatives) {
  for_each_call([&] {
    const State u = random(), v = random(), seed = random(), other = random();
    const State along_u = slope(call, point, u), along_v = slope(call, point, v);
    const long double mixed = inner(seed, curvature(call, point, u, v));
    // The outer derivative's shadows of the state and of the inner shadow.
    const auto sweep = [&](auto derivative, const State& of_state, const State& shadow,
                           const State& of_shadow) {
      auto state = as<double>(point), d_state = as<double>(shadow);
      std::pair outer(as<double>(of_state), as<double>(of_shadow));
      derivative(call, nullptr, state.data(), outer.first.data(), d_state.data(),
                 outer.second.data());
      return outer;
    };
    const auto [t_state, t_adjoint] = sweep(forward_over_reverse, v, seed, other);
    expect_near(t_state, along_v);
    expect_near(inner(t_adjoint, u), mixed + inner(other, along_u));

    const auto [a_state, a_seed] = sweep(reverse_over_reverse, other, seed, u);
    expect_near(inner(a_state, v), mixed + inner(other, along_v));
    expect_near(a_seed, along_u);

    const auto [a_point, a_direction] = sweep(reverse_over_forward, other, u, seed);
    expect_near(inner(a_point, v), mixed + inner(other, along_v));
    expect_near(inner(a_direction, v), inner(seed, along_v));
  });
}

// With beta fixed at 0, an output and its shadow need not be initialised.
TEST_P(Blas, OverwrittenGarbageDoesNotLeak) {
  for_each_call([&] {
    if (point[beta_at] != 0) return;
    State nudge = {};
    std::fill(nudge.begin() + c_at, nudge.end(), 1);
    const State kept = slope(call, point, nudge);
    if (call.routine != Copy && call.routine != Gemv && call.routine != Gemm &&
        call.routine != Syrk)
      return;
    const auto spoilt = [&](const State& from) {
      auto state = as<double>(from);
      for (int i = c_at; i < state_size; ++i)
        if (kept[i] == 0) state[i] = NAN;
      return state;
    };
    const auto constants = as<double>(point);
    const auto check = [&](Derivative<double> forward, Derivative<double> reverse, int active) {
      if (call.b_is_a && active != None) return;
      const State direction = random(active), seed = random();
      const State tangent = slope(call, point, direction);
      auto state = spoilt(point), d_state = spoilt(direction);
      forward(call, constants.data(), state.data(), d_state.data());
      expect_near(d_state, tangent);
      state = spoilt(point), d_state = as<double>(seed);
      reverse(call, constants.data(), state.data(), d_state.data());
      expect_near(inner(d_state, direction), inner(seed, tangent));
    };
    check(none_forward, none_reverse, None);
    check(alpha_and_a_forward, alpha_and_a_reverse, Alpha | A);
  });
}

const char* const names[] = {"dot", "nrm2", "axpy", "scal", "copy", "gemv",
                             "ger", "gemm", "syrk", "trsv", "trsm"};
INSTANTIATE_TEST_SUITE_P(, Blas,
                         testing::Values(Dot, Nrm2, Axpy, Scal, Copy, Gemv, Ger, Gemm, Syrk, Trsv,
                                         Trsm),
                         [](const auto& info) { return names[info.index]; });

TEST(Nrm2, HasSlopeZeroAtZero) {
  const Call call = {.routine = Nrm2, .n = 3};
  std::array<double, state_size> state = {}, d_state;
  d_state.fill(1);
  all_forward(call, nullptr, state.data(), d_state.data());
  EXPECT_EQ(d_state[c_at], 0);
  d_state.fill(1);
  all_reverse(call, nullptr, state.data(), d_state.data());
  EXPECT_EQ(d_state[a_at], 1);
}

}  // namespace

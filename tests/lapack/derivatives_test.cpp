// Every element of the memory is an input and an output, so these tests also cover the factors, the
// gaps between lines and the triangle that a routine leaves alone.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "calls.h"
#include "reference.h"

namespace {

using Vector = std::vector<double>;

Vector noise(std::size_t size, int seed) {
  Vector v(size);
  for (std::size_t i = 0; i < size; ++i) v[i] = std::sin(seed + 0.7 * double((i + seed) * (i + 3)));
  return v;
}

Vector operator+(Vector a, const Vector& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += b[i];
  return a;
}

std::vector<Pair> paired(const Vector& first, const Vector& second) {
  std::vector<Pair> pairs(first.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = {{first[i], second[i]}};
  return pairs;
}

Vector lane(const std::vector<Pair>& pairs, int k) {
  Vector v;
  for (const Pair& pair : pairs) v.push_back(pair[k]);
  return v;
}

testing::AssertionResult agree(const Vector& found, const Vector& expected,
                               double tolerance = 1e-11) {
  double scale = 0;
  for (const double entry : expected) scale = std::max(scale, std::abs(entry));
  for (std::size_t i = 0; i < expected.size(); ++i)
    if (!(std::abs(found[i] - expected[i]) <= tolerance * scale))
      return testing::AssertionFailure() << i << ": " << found[i] << ", not " << expected[i];
  return testing::AssertionSuccess();
}

/// A call at one point, and its derivatives there by dual numbers.
struct Oracle {
  Call call;
  Vector m;

  struct Slopes {
    Vector value, along_u, along_both;
  };
  Slopes along(const Vector& u, const Vector& v) const {
    std::vector<reference::Number> numbers;
    for (std::size_t i = 0; i < m.size(); ++i) numbers.push_back({{m[i], u[i]}, {v[i], 0}});
    reference::run(call, numbers.data());
    Slopes slopes;
    for (const reference::Number& number : numbers) {
      slopes.value.push_back(number.value.value);
      slopes.along_u.push_back(number.value.slope);
      slopes.along_both.push_back(number.slope.slope);
    }
    return slopes;
  }
  Vector tangent(const Vector& u) const { return along(u, u).along_u; }

  /// The gradient of seed . run, or with `v` that of its slope along v.
  Vector adjoint(const Vector& seed, const Vector* v = nullptr) const {
    Vector gradient(m.size());
    for (std::size_t i = 0; i < m.size(); ++i) {
      Vector axis(m.size());
      axis[i] = 1;
      const Vector column = v ? along(axis, *v).along_both : tangent(axis);
      for (std::size_t k = 0; k < m.size(); ++k) gradient[i] += seed[k] * column[k];
    }
    return gradient;
  }
};

/// gesv's large elements lie off the diagonal, so it has to exchange rows.
Oracle make_oracle(const Call& call) {
  const int b_end = call.b_start + reference::place(call, call.n, call.nrhs, call.ldb);
  Oracle oracle{call, noise(std::max(call.n * call.lda, b_end), 1)};
  for (int i = 0; i < call.n; ++i) {
    const int j = call.routine == Routine::gesv ? (i + 2) % call.n : i;
    oracle.m[reference::place(call, i, j, call.lda)] += call.n + 1;
  }
  return oracle;
}

void check_first_order(const Oracle& oracle) {
  const Call& call = oracle.call;
  const Vector u = noise(oracle.m.size(), 2), v = noise(oracle.m.size(), 3);
  Vector primal = oracle.m;
  ASSERT_EQ(run(call, primal.data()), 0);
  ASSERT_TRUE(agree(primal, oracle.along(u, v).value));

  for (const bool is_reverse : {false, true}) {
    SCOPED_TRACE(is_reverse ? "reverse" : "forward");
    const Vector for_u = is_reverse ? oracle.adjoint(u) : oracle.tangent(u);
    Vector m = oracle.m, d = u;
    EXPECT_EQ(is_reverse ? reverse(call, m.data(), d.data()) : forward(call, m.data(), d.data()),
              0);
    EXPECT_EQ(m, primal);
    EXPECT_TRUE(agree(d, for_u));

    m = oracle.m;
    std::vector<Pair> lanes = paired(u, v);
    (is_reverse ? batched_reverse : batched_forward)(call, m.data(), lanes.data());
    EXPECT_TRUE(agree(lane(lanes, 0), for_u));
    EXPECT_TRUE(agree(lane(lanes, 1), is_reverse ? oracle.adjoint(v) : oracle.tangent(v)));

    std::vector<float> narrow(oracle.m.begin(), oracle.m.end()), d_narrow(u.begin(), u.end());
    is_reverse ? reverse(call, narrow.data(), d_narrow.data())
               : forward(call, narrow.data(), d_narrow.data());
    EXPECT_TRUE(agree({d_narrow.begin(), d_narrow.end()}, for_u, 1e-5));
  }
}

void check_second_order(const Oracle& oracle) {
  const Call& call = oracle.call;
  const std::size_t size = oracle.m.size();
  const Vector u = noise(size, 2), v = noise(size, 3), w = noise(size, 4);
  const auto check = [&](const char* mode, auto derivative, const Vector& for_m,
                         const Vector& for_inner) {
    Vector m = oracle.m, m_outer = v, inner = u, inner_outer = w;
    derivative(call, m.data(), m_outer.data(), inner.data(), inner_outer.data());
    EXPECT_TRUE(agree(m_outer, for_m)) << mode;
    EXPECT_TRUE(agree(inner_outer, for_inner)) << mode;
  };
  check("forward over forward", forward_forward, oracle.tangent(v),
        oracle.along(u, v).along_both + oracle.tangent(w));
  check("reverse over forward", reverse_forward, oracle.adjoint(v) + oracle.adjoint(w, &u),
        oracle.adjoint(w));
  check("reverse over reverse", reverse_reverse, oracle.adjoint(v) + oracle.adjoint(u, &w),
        oracle.tangent(w));

  // The inner seed is zero in one call, where a shortcut must not lose its tangent.
  for (Vector d : {u, Vector(size)}) {
    const Vector seed = d;
    Vector m = oracle.m;
    std::vector<Pair> m_t = paired(v, w), d_t = paired(w, v);
    batched_forward_reverse(call, m.data(), m_t.data(), d.data(), d_t.data());
    EXPECT_TRUE(agree(lane(d_t, 0), oracle.adjoint(seed, &v) + oracle.adjoint(w)));
    EXPECT_TRUE(agree(lane(d_t, 1), oracle.adjoint(seed, &w) + oracle.adjoint(v)));
  }
}

void check_shapes(Routine routine, char uplo) {
  for (const int layout : {LAPACK_ROW_MAJOR, LAPACK_COL_MAJOR}) {
    const bool by_rows = layout == LAPACK_ROW_MAJOR;
    for (const auto& [n, nrhs, gap] :
         {std::tuple{0, 1, 1}, {1, 1, 0}, {4, 1, 0}, {3, 5, 2}, {largest_order, 2, 1}}) {
      SCOPED_TRACE(testing::Message() << "layout " << layout << ", " << n << " by " << nrhs);
      const int lda = n + gap, ldb = (by_rows ? nrhs : n) + 2 * gap;
      const Oracle oracle = make_oracle({routine, layout, uplo, n, nrhs, lda, ldb, n * lda});
      check_first_order(oracle);
      check_second_order(oracle);
    }
  }
  // In an augmented matrix, each of a and b lies in the other's gaps.
  const Oracle augmented = make_oracle({routine, LAPACK_ROW_MAJOR, uplo, 3, 2, 5, 5, 3});
  check_first_order(augmented);
  check_second_order(augmented);
}

TEST(Lapack, Gesv) { check_shapes(Routine::gesv, ' '); }

TEST(Lapack, Potrf) {
  for (const char uplo : {'L', 'U', 'l', 'u'}) check_shapes(Routine::potrf, uplo);
}

TEST(Lapack, Potrs) {
  for (const char uplo : {'L', 'U', 'l', 'u'}) check_shapes(Routine::potrs, uplo);
}

TEST(Lapack, RefusedCallLeavesDerivativesAlone) {
  for (const Routine routine : {Routine::gesv, Routine::potrf, Routine::potrs}) {
    const Call valid{routine, LAPACK_ROW_MAJOR, 'L', 2, 1, 2, 1, 4};
    Call narrow = valid, unknown = valid;
    narrow.lda = 1;
    unknown.layout = 0;
    for (const auto& [call, corner] : {std::pair{narrow, 4.0}, {unknown, 4.0}, {valid, NAN}}) {
      const Vector start = {corner, 1, 1, 3, 5, 6}, u = noise(6, 2);
      Vector m = start, d = u;
      const int info = run(call, m.data());
      ASSERT_LT(info, 0);
      EXPECT_EQ(forward(call, m.data(), d.data()), info);
      EXPECT_EQ(reverse(call, m.data(), d.data()), info);
      EXPECT_EQ(d, u);
    }
  }
}

TEST(Lapack, FailedFactorsHaveNoDerivative) {
  for (const Routine routine : {Routine::gesv, Routine::potrf}) {
    const Call call{routine, LAPACK_COL_MAJOR, 'L', 2, 1, 2, 2, 4};
    const Vector singular = {1, 2, 2, 4, 5, 6}, seeds_of_b = {0, 0, 0, 0, 7, 8};
    Vector m = singular, d = {1, 0, 0, 0, 7, 8};
    EXPECT_EQ(forward(call, m.data(), d.data()), 2);
    EXPECT_TRUE(std::isnan(d[3]));
    EXPECT_EQ(d[5], 8);

    m = singular, d = {0, 0, 0, 1, 7, 8};
    EXPECT_EQ(reverse(call, m.data(), d.data()), 2);
    EXPECT_TRUE(std::isnan(d[0]));

    m = singular, d = seeds_of_b;
    reverse(call, m.data(), d.data());
    EXPECT_EQ(d, seeds_of_b);
  }
}

TEST(Lapack, SolveWithAZeroPivotHasNoDerivative) {
  const Call call{Routine::potrs, LAPACK_COL_MAJOR, 'L', 2, 1, 2, 2, 4};
  Vector m = {1, 2, 0, 0, 5, 6}, d = {0, 0, 0, 0, 1, 1};
  EXPECT_EQ(forward(call, m.data(), d.data()), 0);
  EXPECT_FALSE(std::isfinite(d[5]));
}

// Libraries differ in whether they factor the matrix then.
TEST(Lapack, GesvWithNoRightHandSide) {
  const Oracle oracle = make_oracle({Routine::gesv, LAPACK_COL_MAJOR, ' ', 3, 0, 3, 3, 9});
  const Vector u = noise(oracle.m.size(), 2);
  Vector primal = oracle.m, m = oracle.m, t = u;
  run(oracle.call, primal.data());
  forward(oracle.call, m.data(), t.data());
  EXPECT_EQ(m, primal);
  EXPECT_TRUE(agree(t, m == oracle.m ? u : oracle.tangent(u)));
}

}  // namespace

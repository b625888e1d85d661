// Products, factorisations and solves on strided matrices, by Eigen's kernels. Derivatives of code
// that uses Eigen call these.
#pragma once

#include <adjoin/eigen.h>

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace adjoin {
namespace detail {

template <class T, int Order>
using DenseView = Eigen::Map<
    ConstLike<T, Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic, Order>>, 0,
    Eigen::OuterStride<>>;

/// Calls `use` with a view by columns: of the matrix itself if it lies so, else of a copy.
template <class T, class Use>
void by_columns(eigen::Index rows, eigen::Index columns, T* a, eigen::Index down,
                eigen::Index across, Use use) {
  if (down == 1 || rows == 1) {
    use(DenseView<T, Eigen::ColMajor>(a, rows, columns,
                                      Eigen::OuterStride<>(columns == 1 ? rows : across)));
    return;
  }
  using Plain = Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic>;
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  Eigen::Map<ConstLike<T, Plain>, 0, Strides> strided(a, rows, columns, Strides(across, down));
  Plain copy = strided;
  use(DenseView<T, Eigen::ColMajor>(copy.data(), rows, columns, Eigen::OuterStride<>(rows)));
  if constexpr (!std::is_const_v<T>) strided = copy;
}

/// Likewise, but a matrix that lies by rows is not copied.
template <class T, class Use>
void as_it_lies(eigen::Index rows, eigen::Index columns, T* a, eigen::Index down,
                eigen::Index across, Use use) {
  if (across == 1 && down != 1 && rows != 1)
    use(DenseView<T, Eigen::RowMajor>(a, rows, columns, Eigen::OuterStride<>(down)));
  else
    by_columns(rows, columns, a, down, across, use);
}

}  // namespace detail

namespace dense {

using Index = eigen::Index;

// Each matrix comes as its first element, the step down a column, and the step across a row.

/// c += alpha a b, where c has m rows and n columns, and a has k columns.
template <class T>
void add_product(Index m, Index n, Index k, T alpha, const T* a, Index a_down, Index a_across,
                 const T* b, Index b_down, Index b_across, T* c, Index c_down, Index c_across) {
  if (m == 0 || n == 0 || k == 0) return;
  if (n > 1 && (m == 1 || (c_across == 1 && c_down != 1))) {
    dense::add_product(n, m, k, alpha, b, b_across, b_down, a, a_across, a_down, c, c_across,
                       c_down);
    return;
  }
  detail::by_columns(m, n, c, c_down, c_across, [&](auto sum) {
    detail::as_it_lies(m, k, a, a_down, a_across, [&](auto left) {
      detail::as_it_lies(k, n, b, b_down, b_across,
                         [&](auto right) { sum.noalias() += alpha * left * right; });
    });
  });
}

/// x = a⁻¹ x, where a is triangular, and x has n rows and m columns.
template <class T>
void solve_triangular(bool is_lower, bool is_unit, Index n, Index m, const T* a, Index a_down,
                      Index a_across, T* x, Index x_down, Index x_across) {
  if (n == 0 || m == 0) return;
  detail::by_columns(n, m, x, x_down, x_across, [&](auto solution) {
    const auto solve = [&](const auto& triangle) {
      if (m == 1)
        triangle.solveInPlace(solution.col(0));
      else
        triangle.solveInPlace(solution);
    };
    detail::as_it_lies(n, n, a, a_down, a_across, [&](auto matrix) {
      if (is_lower && is_unit) solve(matrix.template triangularView<Eigen::UnitLower>());
      if (is_lower && !is_unit) solve(matrix.template triangularView<Eigen::Lower>());
      if (!is_lower && is_unit) solve(matrix.template triangularView<Eigen::UnitUpper>());
      if (!is_lower && !is_unit) solve(matrix.template triangularView<Eigen::Upper>());
    });
  });
}

/// Each leaves its factors as Eigen's class of that name does. LLT and LDLT use the lower triangle.
enum class Factors : unsigned char { LU, LLT, LDLT };

/// Step i exchanges rows i and `swaps[i]`. Returns how many steps of LU move a row, or else whether
/// it succeeded, plus twice the sign that Eigen's LDLT keeps.
template <class T>
int factor(Factors kind, Index n, T* a, Index down, Index across, int* swaps) {
  int outcome = 0;
  detail::by_columns(n, n, a, down, across, [&](auto matrix) {
    if (kind == Factors::LU) {
      if (n > 0)
        Eigen::internal::partial_lu_impl<T, Eigen::ColMajor, int>::blocked_lu(
            n, n, matrix.data(), matrix.outerStride(), swaps, outcome);
    } else if (kind == Factors::LLT) {
      for (Index i = 0; i < n; ++i) swaps[i] = static_cast<int>(i);
      outcome = Eigen::internal::llt_inplace<T, Eigen::Lower>::blocked(matrix) == -1 ? 1 : 0;
    } else {
      Eigen::Transpositions<Eigen::Dynamic, Eigen::Dynamic, int> found(n);
      Eigen::Matrix<T, Eigen::Dynamic, 1> workspace(n);
      auto sign = Eigen::internal::ZeroSign;
      const bool is_done =
          Eigen::internal::ldlt_inplace<Eigen::Lower>::unblocked(matrix, found, workspace, sign);
      std::copy_n(found.indices().data(), n, swaps);
      outcome = (is_done ? 1 : 0) + 2 * static_cast<int>(sign);
    }
  });
  return outcome;
}

/// The same, for factors that are only solved with. Their shadow stays that of the matrix.
template <class T>
int factor_for_solves(Factors kind, Index n, T* a, Index down, Index across, int* swaps) {
  return dense::factor(kind, n, a, down, across, swaps);
}

/// x = a⁻¹ x, or the same with the transpose, where `f` holds the factors of a. LLT has no `swaps`.
template <class T>
void solve(Factors kind, bool is_transposed, Index n, Index m, const T* f, Index down, Index across,
           const int* swaps, T* x, Index x_down, Index x_across) {
  const auto exchange = [&](Index i) {
    for (Index j = 0; j < m; ++j)
      std::swap(x[i * x_down + j * x_across], x[swaps[i] * x_down + j * x_across]);
  };
  const auto substitute = [&](bool is_lower, bool is_unit, bool is_flipped) {
    dense::solve_triangular(is_lower, is_unit, n, m, f, is_flipped ? across : down,
                            is_flipped ? down : across, x, x_down, x_across);
  };
  const bool is_lu = kind == Factors::LU, is_ldlt = kind == Factors::LDLT;
  if (is_ldlt || (is_lu && !is_transposed))
    for (Index i = 0; i < n; ++i) exchange(i);
  substitute(true, is_lu ? !is_transposed : is_ldlt, is_lu && is_transposed);
  for (Index i = 0; is_ldlt && i < n; ++i) {
    const T pivot = f[i * (down + across)];
    for (Index j = 0; j < m; ++j) {
      T& element = x[i * x_down + j * x_across];
      element = std::abs(pivot) > (std::numeric_limits<T>::min)() ? element / pivot : 0;
    }
  }
  substitute(false, is_lu ? is_transposed : is_ldlt, !is_lu || is_transposed);
  if (is_ldlt || (is_lu && is_transposed))
    for (Index i = n; i-- > 0;) exchange(i);
}

/// The product of the diagonal of LU's factors: the determinant, but for its sign.
template <class T>
T pivot_product(Index n, const T* f, Index down, Index across, const int* /*swaps*/) {
  T product = 1;
  for (Index i = 0; i < n; ++i) product *= f[i * (down + across)];
  return product;
}

}  // namespace dense
}  // namespace adjoin

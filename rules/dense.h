// The rules for <adjoin/dense.h>. Higher derivatives differentiate this code, so it calls only
// functions that have a rule here.
#pragma once

#include <adjoin/dense.h>

#include <vector>

namespace adjoin::detail::dense_rules {

using dense::Factors, dense::Index;

/// How many elements lie from the first of a matrix to its last.
inline Index span(Index rows, Index columns, Index down, Index across) {
  return rows == 0 || columns == 0 ? 0 : (rows - 1) * down + (columns - 1) * across + 1;
}

/// y += alpha x
template <class T>
void add_matrix(Index rows, Index columns, T alpha, const T* x, Index x_down, Index x_across, T* y,
                Index y_down, Index y_across) {
  for (Index j = 0; j < columns; ++j)
    for (Index i = 0; i < rows; ++i)
      y[i * y_down + j * y_across] += alpha * x[i * x_down + j * x_across];
}

/// y += x, on a triangle.
template <class T>
void add_triangle(bool is_lower, bool is_strict, Index n, const T* x, Index x_down, Index x_across,
                  T* y, Index y_down, Index y_across) {
  const Index gap = is_strict ? 1 : 0;
  for (Index j = 0; j < n; ++j) {
    const Index first = is_lower ? j + gap : 0, end = is_lower ? n : j + 1 - gap;
    for (Index i = first; i < end; ++i)
      y[i * y_down + j * y_across] += x[i * x_down + j * x_across];
  }
}

/// `whole`, by columns, += the matrix that a factorisation of this kind reads from `a`.
template <class T>
void add_whole(Factors kind, Index n, const T* a, Index down, Index across, T* whole) {
  if (kind == Factors::LU) {
    add_matrix(n, n, T(1), a, down, across, whole, 1, n);
  } else {
    add_triangle(true, false, n, a, down, across, whole, 1, n);
    add_triangle(true, true, n, a, down, across, whole, n, 1);
  }
}

// add_product

ADJOIN_FORWARD_RULE(dense::add_product, alpha, a[span(m, k, a_down, a_across)], b[span(k, n, b_down, b_across)], c[span(m, n, c_down, c_across)])
template <class T>
void add_product_tangent(Index m, Index n, Index k, T alpha, T d_alpha, const T* a, const T* d_a,
                         Index a_down, Index a_across, const T* b, const T* d_b, Index b_down,
                         Index b_across, T* c, T* d_c, Index c_down, Index c_across) {
  dense::add_product(m, n, k, alpha, a, a_down, a_across, b, b_down, b_across, c, c_down, c_across);
  if (!has_derivative(d_c)) return;
  if (has_derivative(d_alpha))
    dense::add_product(m, n, k, d_alpha, a, a_down, a_across, b, b_down, b_across, d_c, c_down,
                       c_across);
  if (has_derivative(d_a))
    dense::add_product(m, n, k, alpha, d_a, a_down, a_across, b, b_down, b_across, d_c, c_down,
                       c_across);
  if (has_derivative(d_b))
    dense::add_product(m, n, k, alpha, a, a_down, a_across, d_b, b_down, b_across, d_c, c_down,
                       c_across);
}

ADJOIN_REVERSE_RULE(dense::add_product, alpha, a[span(m, k, a_down, a_across)],
                    b[span(k, n, b_down, b_across)], c[span(m, n, c_down, c_across)])
template <class T>
void add_product_adjoint(Index m, Index n, Index k, T alpha, T& d_alpha, const T* a, T* d_a,
                         Index a_down, Index a_across, const T* b, T* d_b, Index b_down,
                         Index b_across, T* /*c*/, T* d_c, Index c_down, Index c_across) {
  if (!has_derivative(d_c)) return;
  if (has_derivative(d_alpha)) {
    std::vector<T> product(m * n);
    dense::add_product(m, n, k, T(1), a, a_down, a_across, b, b_down, b_across, product.data(), 1,
                       m);
    for (Index j = 0; j < n; ++j)
      for (Index i = 0; i < m; ++i) d_alpha += d_c[i * c_down + j * c_across] * product[i + j * m];
  }
  if (has_derivative(d_a))
    dense::add_product<T>(m, k, n, alpha, d_c, c_down, c_across, b, b_across, b_down, d_a, a_down,
                          a_across);
  if (has_derivative(d_b))
    dense::add_product<T>(k, n, m, alpha, a, a_across, a_down, d_c, c_down, c_across, d_b, b_down,
                          b_across);
}

// solve_triangular: d_x = a⁻¹ (d_b - d_a x)

ADJOIN_FORWARD_RULE(dense::solve_triangular, a[span(n, n, a_down, a_across)], x[span(n, m, x_down, x_across)])
template <class T>
void solve_triangular_tangent(bool is_lower, bool is_unit, Index n, Index m, const T* a,
                              const T* d_a, Index a_down, Index a_across, T* x, T* d_x,
                              Index x_down, Index x_across) {
  dense::solve_triangular(is_lower, is_unit, n, m, a, a_down, a_across, x, x_down, x_across);
  if (!has_derivative(d_x)) return;
  if (has_derivative(d_a)) {
    std::vector<T> d_triangle(n * n);
    add_triangle(is_lower, is_unit, n, d_a, a_down, a_across, d_triangle.data(), 1, n);
    dense::add_product<T>(n, m, n, -1, d_triangle.data(), 1, n, x, x_down, x_across, d_x, x_down,
                          x_across);
  }
  dense::solve_triangular(is_lower, is_unit, n, m, a, a_down, a_across, d_x, x_down, x_across);
}

ADJOIN_REVERSE_RULE(dense::solve_triangular, a[span(n, n, a_down, a_across)],
                    x[span(n, m, x_down, x_across)])
template <class T>
void solve_triangular_adjoint(bool is_lower, bool is_unit, Index n, Index m, const T* a, T* d_a,
                              Index a_down, Index a_across, T* x, T* d_x, Index x_down,
                              Index x_across) {
  if (!has_derivative(d_x)) return;
  dense::solve_triangular(!is_lower, is_unit, n, m, a, a_across, a_down, d_x, x_down, x_across);
  if (!has_derivative(d_a)) return;
  std::vector<T> solution(n * m), d_whole(n * n);
  add_matrix<T>(n, m, 1, x, x_down, x_across, solution.data(), 1, n);
  dense::solve_triangular(is_lower, is_unit, n, m, a, a_down, a_across, solution.data(), 1, n);
  dense::add_product<T>(n, n, m, -1, d_x, x_down, x_across, solution.data(), n, 1, d_whole.data(),
                        1, n);
  add_triangle<T>(is_lower, is_unit, n, d_whole.data(), 1, n, d_a, a_down, a_across);
}

// factor_for_solves leaves the shadow alone, so below, `d_f` is the derivative of the matrix.

ADJOIN_FORWARD_RULE(dense::factor_for_solves, a[span(n, n, down, across)])
template <class T>
int factor_for_solves_tangent(Factors kind, Index n, T* a, T* /*d_a*/, Index down, Index across,
                              int* swaps) {
  return dense::factor_for_solves(kind, n, a, down, across, swaps);
}

// solve: d_x = a⁻¹ (d_b - d_a x)

ADJOIN_FORWARD_RULE(dense::solve, f[span(n, n, down, across)], x[span(n, m, x_down, x_across)])
template <class T>
void solve_tangent(Factors kind, bool is_transposed, Index n, Index m, const T* f, const T* d_f,
                   Index down, Index across, const int* swaps, T* x, T* d_x, Index x_down,
                   Index x_across) {
  dense::solve(kind, is_transposed, n, m, f, down, across, swaps, x, x_down, x_across);
  if (!has_derivative(d_x)) return;
  if (has_derivative(d_f) && kind == Factors::LU) {
    dense::add_product<T>(n, m, n, -1, d_f, is_transposed ? across : down,
                          is_transposed ? down : across, x, x_down, x_across, d_x, x_down,
                          x_across);
  } else if (has_derivative(d_f)) {
    std::vector<T> d_whole(n * n);
    add_whole(kind, n, d_f, down, across, d_whole.data());
    dense::add_product<T>(n, m, n, -1, d_whole.data(), 1, n, x, x_down, x_across, d_x, x_down,
                          x_across);
  }
  dense::solve(kind, is_transposed, n, m, f, down, across, swaps, d_x, x_down, x_across);
}

ADJOIN_REVERSE_RULE(dense::solve, f[span(n, n, down, across)], x[span(n, m, x_down, x_across)])
template <class T>
void solve_adjoint(Factors kind, bool is_transposed, Index n, Index m, const T* f, T* d_f,
                   Index down, Index across, const int* swaps, T* x, T* d_x, Index x_down,
                   Index x_across) {
  if (!has_derivative(d_x)) return;
  dense::solve(kind, !is_transposed, n, m, f, down, across, swaps, d_x, x_down, x_across);
  if (!has_derivative(d_f)) return;
  std::vector<T> solution(n * m);
  add_matrix<T>(n, m, 1, x, x_down, x_across, solution.data(), 1, n);
  dense::solve(kind, is_transposed, n, m, f, down, across, swaps, solution.data(), 1, n);
  if (kind == Factors::LU) {
    dense::add_product<T>(n, n, m, -1, d_x, x_down, x_across, solution.data(), n, 1, d_f,
                          is_transposed ? across : down, is_transposed ? down : across);
    return;
  }
  std::vector<T> d_whole(n * n);
  dense::add_product<T>(n, n, m, -1, d_x, x_down, x_across, solution.data(), n, 1, d_whole.data(),
                        1, n);
  add_triangle<T>(true, false, n, d_whole.data(), 1, n, d_f, down, across);
  add_triangle<T>(true, true, n, d_whole.data(), n, 1, d_f, down, across);
}

// pivot_product: d_r = r trace(a⁻¹ d_a)

ADJOIN_FORWARD_RULE(dense::pivot_product, f[span(n, n, down, across)], return)
template <class T>
T pivot_product_tangent(Index n, const T* f, const T* d_f, Index down, Index across,
                        const int* swaps, T& d_r) {
  const T r = dense::pivot_product(n, f, down, across, swaps);
  std::vector<T> inverse(n * n);
  for (Index i = 0; i < n; ++i) inverse[i * (n + 1)] = 1;
  dense::solve(Factors::LU, false, n, n, f, down, across, swaps, inverse.data(), 1, n);
  T d_trace = 0;
  for (Index j = 0; j < n; ++j)
    for (Index i = 0; i < n; ++i) d_trace += inverse[j + i * n] * d_f[i * down + j * across];
  d_r = r * d_trace;
  return r;
}

// factor: with the rows exchanged, a = l u, where u is lᵀ for LLT and d lᵀ for LDLT.
// Let s = l⁻¹ d_a u⁻¹. Then d_l = l (what lies below the diagonal of s), and d_u = (the rest) u.

ADJOIN_FORWARD_RULE(dense::factor, a[span(n, n, down, across)])
template <class T>
int factor_tangent(Factors kind, Index n, T* a, T* d_a, Index down, Index across, int* swaps) {
  const int outcome = dense::factor(kind, n, a, down, across, swaps);
  if (!has_derivative(d_a)) return outcome;
  const bool is_lu = kind == Factors::LU, is_llt = kind == Factors::LLT;
  std::vector<Index> source(n);
  for (Index i = 0; i < n; ++i) source[i] = i;
  for (Index i = 0; i < n; ++i) std::swap(source[i], source[swaps[i]]);
  std::vector<T> d_whole(n * n), d_s(n * n), d_below(n * n), d_factors(n * n), l(n * n);
  add_whole(kind, n, d_a, down, across, d_whole.data());
  for (Index j = 0; j < n; ++j)
    for (Index i = 0; i < n; ++i) d_s[i + j * n] = d_whole[source[i] + (is_lu ? j : source[j]) * n];
  dense::solve_triangular<T>(true, !is_llt, n, n, a, down, across, d_s.data(), 1, n);
  dense::solve_triangular<T>(true, !is_lu && !is_llt, n, n, a, is_lu ? across : down,
                             is_lu ? down : across, d_s.data(), n, 1);

  add_triangle<T>(true, !is_llt, n, a, down, across, l.data(), 1, n);
  for (Index j = 0; j < n; ++j) {
    if (is_llt) d_below[j * (n + 1)] = d_s[j * (n + 1)] / 2;
    if (!is_llt) l[j * (n + 1)] = 1;
    if (kind == Factors::LDLT) d_factors[j * (n + 1)] = d_s[j * (n + 1)];
    const T pivot = kind == Factors::LDLT ? a[j * (down + across)] : 1;
    for (Index i = j + 1; i < n; ++i) d_below[i + j * n] = d_s[i + j * n] / pivot;
  }
  dense::add_product<T>(n, n, n, 1, l.data(), 1, n, d_below.data(), 1, n, d_factors.data(), 1, n);
  if (is_lu) {
    std::vector<T> d_rest(n * n), u(n * n);
    add_triangle<T>(false, false, n, d_s.data(), 1, n, d_rest.data(), 1, n);
    add_triangle<T>(false, false, n, a, down, across, u.data(), 1, n);
    dense::add_product<T>(n, n, n, 1, d_rest.data(), 1, n, u.data(), 1, n, d_factors.data(), 1, n);
  }
  for (Index j = 0; j < n; ++j)
    for (Index i = is_lu ? 0 : j; i < n; ++i) d_a[i * down + j * across] = d_factors[i + j * n];
  return outcome;
}

}  // namespace adjoin::detail::dense_rules

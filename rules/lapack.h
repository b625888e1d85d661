// Rules for LAPACKE, read after an input that declares it. Tangents are made of the four linear
// operations of <adjoin/lapack.h>, whose own derivatives are made of the same four.
#pragma once

#include <adjoin/adjoin.h>
#include <adjoin/lapack.h>

#include <vector>

namespace adjoin::detail::lapack_rules {

using namespace adjoin::lapack;

// add_product: c += sign a b

ADJOIN_FORWARD_RULE(adjoin::lapack::add_product, a[in_a.span()], b[in_b.span()], c[in_c.span()])
template <class Real>
void add_product_tangent(int sign, Matrix in_a, const Real* a, const Real* d_a, Matrix in_b,
                         const Real* b, const Real* d_b, Matrix in_c, Real* c, Real* d_c) {
  add_product(sign, in_a, a, in_b, b, in_c, c);
  if (!has_derivative(d_c)) return;
  if (has_derivative(d_a)) add_product(sign, in_a, d_a, in_b, b, in_c, d_c);
  if (has_derivative(d_b)) add_product(sign, in_a, a, in_b, d_b, in_c, d_c);
}

ADJOIN_REVERSE_RULE(adjoin::lapack::add_product, a[in_a.span()], b[in_b.span()], c[in_c.span()])
template <class Real>
void add_product_adjoint(int sign, Matrix in_a, const Real* a, Real* d_a, Matrix in_b,
                         const Real* b, Real* d_b, Matrix in_c, [[maybe_unused]] Real* c,
                         Real* d_c) {
  if (!has_derivative(d_c)) return;
  if (has_derivative(d_a)) add_product(sign, in_c, d_c, in_b.transposed(), b, in_a, d_a);
  if (has_derivative(d_b)) add_product(sign, in_a.transposed(), a, in_c, d_c, in_b, d_b);
}

// solve_triangle: x = t^-1 b, in place   d_x = t^-1 (d_b - d_t x)

template <class Real>
void pack(Matrix in_x, const Real* x, Real* packed) {
  for (Int j = 0; j < in_x.columns; ++j)
    for (Int i = 0; i < in_x.rows; ++i) packed[in_x.dense().at(i, j)] = x[in_x.at(i, j)];
}

ADJOIN_FORWARD_RULE(adjoin::lapack::solve_triangle, t[in_t.span()], x[in_x.span()])
template <class Real>
void solve_triangle_tangent(Matrix in_t, const Real* t, const Real* d_t, Matrix in_x, Real* x,
                            Real* d_x) {
  solve_triangle(in_t, t, in_x, x);
  if (!has_derivative(d_x)) return;
  if (has_derivative(d_t)) add_product(-1, in_t, d_t, in_x, x, in_x, d_x);
  solve_triangle(in_t, t, in_x, d_x);
}

ADJOIN_REVERSE_RULE(adjoin::lapack::solve_triangle, t[in_t.span()], x[in_x.span()])
template <class Real>
void solve_triangle_adjoint(Matrix in_t, const Real* t, Real* d_t, Matrix in_x, Real* x,
                            Real* d_x) {
  if (!has_derivative(d_x)) return;
  solve_triangle(in_t.transposed(), t, in_x, d_x);
  if (!has_derivative(d_t)) return;
  std::vector<Real> solution(in_x.size());
  pack(in_x, x, solution.data());
  solve_triangle(in_t, t, in_x.dense(), solution.data());
  add_product(-1, in_x, d_x, in_x.dense().transposed(), solution.data(), in_t, d_t);
}

// solve_factored: x = op(a)^-1 b, in place   d_x = op(a)^-1 (d_b - op(d_a) x)
// The factors are constants at every order, so no derivative of a solve factors anything.

ADJOIN_FORWARD_RULE(adjoin::lapack::solve_factored, a[in_a.span()], constant(factors[in_a.size()]),
                    constant(pivots[in_a.rows]), x[in_x.span()])
template <class Real>
void solve_factored_tangent(bool transposes, Matrix in_a, const Real* a, const Real* d_a,
                            const Real* factors, const Int* pivots, Matrix in_x, Real* x,
                            Real* d_x) {
  solve_factored(transposes, in_a, a, factors, pivots, in_x, x);
  if (!has_derivative(d_x)) return;
  if (has_derivative(d_a)) add_product(-1, in_a.transposed_if(transposes), d_a, in_x, x, in_x, d_x);
  solve_factored(transposes, in_a, a, factors, pivots, in_x, d_x);
}

ADJOIN_REVERSE_RULE(adjoin::lapack::solve_factored, a[in_a.span()], constant(factors[in_a.size()]),
                    constant(pivots[in_a.rows]), x[in_x.span()])
template <class Real>
void solve_factored_adjoint(bool transposes, Matrix in_a, const Real* a, Real* d_a,
                            const Real* factors, const Int* pivots, Matrix in_x, Real* x,
                            Real* d_x) {
  if (!has_derivative(d_x)) return;
  solve_factored(!transposes, in_a, a, factors, pivots, in_x, d_x);
  if (!has_derivative(d_a)) return;
  std::vector<Real> solution(in_x.size());
  pack(in_x, x, solution.data());
  solve_factored(transposes, in_a, a, factors, pivots, in_x.dense(), solution.data());
  add_product(-1, in_x, d_x, in_x.dense().transposed(), solution.data(),
              in_a.transposed_if(transposes), d_a);
}

// make_undefined is its own derivative and its own transpose.

ADJOIN_FORWARD_RULE(adjoin::lapack::make_undefined, x[in_x.span()])
template <class Real>
void make_undefined_tangent(Matrix in_x, Real* x, Real* d_x) {
  make_undefined(in_x, x);
  if (has_derivative(d_x)) make_undefined(in_x, d_x);
}

ADJOIN_REVERSE_RULE(adjoin::lapack::make_undefined, x[in_x.span()])
template <class Real>
void make_undefined_adjoint(Matrix in_x, [[maybe_unused]] Real* x, Real* d_x) {
  if (has_derivative(d_x)) make_undefined(in_x, d_x);
}

// gesv stores its two results in two steps, so that activity is decided for each. The factors'
// derivative takes O(n^3) work, which a program that reads only the solution is spared.

ADJOIN_INACTIVE(adjoin::lapack::run_gesv)

template <class Real>
Int gesv(int layout, Int n, Int nrhs, Real* a, Int lda, Int* ipiv, Real* b, Int ldb) {
  const Matrix in_a = matrix(layout, n, n, lda), in_b = matrix(layout, n, nrhs, ldb);
  std::vector<Real> factors(in_a.size()), solution(in_b.size());
  std::vector<Int> pivots(in_a.rows);
  const Int info =
      run_gesv(layout, n, nrhs, a, lda, pivots.data(), b, ldb, factors.data(), solution.data());
  // `info` cannot tell: with no right-hand side, OpenBLAS returns 0 and factors nothing.
  if (in_a.rows > 0 && pivots[0] != 0) {
    for (Int i = 0; i < n; ++i) ipiv[i] = pivots[i];
    if (info == 0) store_solution(in_a, a, factors.data(), pivots.data(), solution.data(), in_b, b);
    store_factors(info != 0, factors.data(), pivots.data(), in_a, a);
  }
  return info;
}

/// x = a^-1 b   d_x = a^-1 (d_b - d_a x)
ADJOIN_FORWARD_RULE(adjoin::lapack::store_solution, a[in_a.span()], b[in_b.span()])
template <class Real>
void store_solution_tangent(Matrix in_a, const Real* a, const Real* d_a, const Real* factors,
                            const Int* pivots, const Real* solution, Matrix in_b, Real* b,
                            Real* d_b) {
  store_solution(in_a, a, factors, pivots, solution, in_b, b);
  if (!has_derivative(d_b)) return;
  if (has_derivative(d_a)) add_product(-1, in_a, d_a, in_b, b, in_b, d_b);
  solve_factored(false, in_a, a, factors, pivots, in_b, d_b);
}

/// a = P L U   f = L^-1 P^T d_a U^-1   d_L = L strictly_lower(f)   d_U = upper(f) U
ADJOIN_FORWARD_RULE(adjoin::lapack::store_factors, a[in_a.span()])
template <class Real>
void store_factors_tangent(bool is_singular, const Real* factors, const Int* pivots, Matrix in_a,
                           Real* a, Real* d_a) {
  store_factors(is_singular, factors, pivots, in_a, a);
  if (!has_derivative(d_a)) return;
  if (is_singular) return make_undefined(in_a, d_a);
  const Matrix in_l = in_a.strictly_lower(), in_u = in_a.upper(), in_f = in_a.dense();
  const Int n = in_a.rows;
  for (Int i = 0; i < n; ++i) {
    const Int other = pivots[i] - 1;
    for (Int j = 0; j < n; ++j) std::swap(d_a[in_a.at(i, j)], d_a[in_a.at(other, j)]);
  }
  solve_triangle(in_l, a, in_a, d_a);
  solve_triangle(in_u.transposed(), a, in_a.transposed(), d_a);
  std::vector<Real> d_f(in_f.size());
  pack(in_a, d_a, d_f.data());
  // What stays below the diagonal is the term of L's unit diagonal.
  for (Int j = 0; j < n; ++j)
    for (Int i = 0; i <= j; ++i) d_a[in_a.at(i, j)] = 0;
  add_product(1, in_l, a, in_f.strictly_lower(), d_f.data(), in_l, d_a);
  add_product(1, in_f.upper(), d_f.data(), in_u, a, in_u, d_a);
}

/// a = L L^T   f = L^-1 d_a L^-T   d_L = L lower(f), with half of f's diagonal
template <class Real>
void differentiate_potrf(Int info, Matrix in_l, const Real* l, Real* d_l) {
  if (info < 0) return;  // The call was refused, and changed nothing.
  if (info > 0) return make_undefined(in_l, d_l);
  const Matrix in_f = in_l.dense();
  std::vector<Real> d_f(in_f.size());
  for (Int j = 0; j < in_l.rows; ++j) {
    for (Int i = j; i < in_l.rows; ++i) {
      d_f[in_f.at(i, j)] = d_f[in_f.at(j, i)] = d_l[in_l.at(i, j)];
      d_l[in_l.at(i, j)] = 0;
    }
  }
  solve_triangle(in_l, l, in_f, d_f.data());
  solve_triangle(in_l, l, in_f.transposed(), d_f.data());
  for (Int i = 0; i < in_l.rows; ++i) d_f[in_f.at(i, i)] /= 2;
  add_product(1, in_l, l, in_f.lower(), d_f.data(), in_l, d_l);
}

/// x = (L L^T)^-1 b   d_x = L^-T (L^-1 (d_b - d_L L^T x) - d_L^T x)
template <class Real>
void differentiate_potrs(Matrix in_l, const Real* l, const Real* d_l, Matrix in_x, const Real* x,
                         Real* d_x) {
  if (has_derivative(d_l)) {
    std::vector<Real> halfway(in_x.size());
    add_product(1, in_l.transposed(), l, in_x, x, in_x.dense(), halfway.data());
    add_product(-1, in_l, d_l, in_x.dense(), halfway.data(), in_x, d_x);
  }
  solve_triangle(in_l, l, in_x, d_x);
  if (has_derivative(d_l)) add_product(-1, in_l.transposed(), d_l, in_x, x, in_x, d_x);
  solve_triangle(in_l.transposed(), l, in_x, d_x);
}

}  // namespace adjoin::detail::lapack_rules

#define REAL float
#define LAPACKE(name) LAPACKE_s##name
#include "lapack_routines.h"

#define REAL double
#define LAPACKE(name) LAPACKE_d##name
#include "lapack_routines.h"

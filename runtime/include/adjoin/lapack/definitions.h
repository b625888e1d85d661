// The functions that <adjoin/lapack.h> declares.
#pragma once

#include <adjoin/cache.h>
#include <adjoin/lapack.h>

#include <algorithm>
#include <limits>
#include <type_traits>
#include <utility>

namespace adjoin {
namespace detail::lapack {

using adjoin::lapack::Int;
using adjoin::lapack::Matrix;
using Part = Matrix::Part;

template <class Real, class Single, class Double>
constexpr auto routine(Single* for_float, Double* for_double) {
  if constexpr (std::is_same_v<Real, float>)
    return for_float;
  else
    return for_double;
}

inline bool is_lower(Matrix m) { return m.part == Part::lower || m.part == Part::strictly_lower; }
inline bool is_upper(Matrix m) { return m.part == Part::upper || m.part == Part::strictly_upper; }
inline bool is_strict(Matrix m) {
  return m.part == Part::strictly_lower || m.part == Part::strictly_upper;
}

/// The rows that the part has in column j.
inline Int first_row(Matrix m, Int j) { return is_lower(m) ? j + is_strict(m) : 0; }
inline Int end_row(Matrix m, Int j) { return is_upper(m) ? j + !is_strict(m) : m.rows; }

template <class Visit>
void for_each_element(Matrix m, Visit visit) {
  for (Int j = 0; j < m.columns; ++j)
    for (Int i = first_row(m, j), end = end_row(m, j); i < end; ++i) visit(i, j);
}

template <class Real>
bool is_zero(Matrix in_x, const Real* x) {
  const Matrix m = in_x.by_rows ? in_x.transposed() : in_x;
  for (Int j = 0; j < m.columns; ++j)
    for (Int i = first_row(m, j), end = end_row(m, j); i < end; ++i)
      if (x[m.at(i, j)] != 0) return false;
  return true;
}

template <class Real>
void pack(Matrix in_x, const Real* x, Real* packed) {
  const Matrix dense = in_x.dense();
  for_each_element(in_x, [&](Int i, Int j) { packed[dense.at(i, j)] = x[in_x.at(i, j)]; });
}

template <class Real>
void unpack(const Real* packed, Matrix in_x, Real* x) {
  const Matrix dense = in_x.dense();
  for_each_element(in_x, [&](Int i, Int j) { x[in_x.at(i, j)] = packed[dense.at(i, j)]; });
}

template <class Real>
void exchange(Real* packed, Matrix in_x, Real* x) {
  const Matrix dense = in_x.dense();
  for_each_element(in_x,
                   [&](Int i, Int j) { std::swap(x[in_x.at(i, j)], packed[dense.at(i, j)]); });
}

/// Calls `solve(columns, leading)` on `x` in column-major order. It returns an `info`.
template <class Real, class Solve>
void solve_in_columns(Matrix in_x, Real* x, Solve solve) {
  if (is_zero(in_x, x)) return;
  Int info = 0;
  if (in_x.by_rows) {
    const Cache<Real> columns(in_x.size());
    pack(in_x, x, columns.data());
    info = solve(columns.data(), in_x.rows);
    unpack(columns.data(), in_x, x);
  } else {
    info = solve(x, in_x.leading);
  }
  if (info != 0) adjoin::lapack::make_undefined(in_x, x);
}

/// c += sign a b, where `a` and `c` are in column-major order.
template <class Real>
void add_columns(int sign, Matrix in_a, const Real* a, Matrix in_b, const Real* b, Matrix in_c,
                 Real* c) {
  // Several columns of c take their turns while one of a is in the cache.
  constexpr Int panel = 8;
  for (Int start = 0; start < in_c.columns; start += panel) {
    const Int stop = start + std::min<Int>(panel, in_c.columns - start);
    for (Int k = first_row(in_b, start); k < end_row(in_b, stop - 1); ++k) {
      for (Int j = start; j < stop; ++j) {
        if (k < first_row(in_b, j) || k >= end_row(in_b, j) || b[in_b.at(k, j)] == 0) continue;
        const Real weight = Real(sign) * b[in_b.at(k, j)];
        const Real* from = a + in_a.at(0, k);
        Real* to = c + in_c.at(0, j);
        const Int first = std::max(first_row(in_a, k), first_row(in_c, j));
        const Int end = std::min(end_row(in_a, k), end_row(in_c, j));
#pragma omp simd
        for (Int i = first; i < end; ++i) to[i] += weight * from[i];
      }
    }
  }
}

}  // namespace detail::lapack

namespace lapack {

inline Matrix Matrix::transposed() const {
  constexpr Part mirrored[] = {Part::whole, Part::upper, Part::strictly_upper, Part::lower,
                               Part::strictly_lower};
  return {columns, rows, leading, !by_rows, mirrored[static_cast<int>(part)]};
}

inline Matrix matrix(int layout, Int rows, Int columns, Int leading) {
  const bool by_rows = layout == row_major;
  const bool is_valid = (by_rows || layout == column_major) && rows >= 0 && columns >= 0 &&
                        leading >= (by_rows ? columns : rows);
  return is_valid ? Matrix{rows, columns, leading, by_rows} : Matrix{};
}

inline Matrix cholesky_factor(int layout, char uplo, Int n, Int leading) {
  const Matrix whole = matrix(layout, n, n, leading);
  return (uplo == 'U' || uplo == 'u' ? whole.transposed() : whole).lower();
}

template <class Real>
void add_product(int sign, Matrix in_a, const Real* a, Matrix in_b, const Real* b, Matrix in_c,
                 Real* c) {
  using namespace detail::lapack;
  if (is_zero(in_a, a) || is_zero(in_b, b)) return;
  if (in_c.by_rows)
    return add_product(sign, in_b.transposed(), b, in_a.transposed(), a, in_c.transposed(), c);
  if (!in_a.by_rows) return add_columns(sign, in_a, a, in_b, b, in_c, c);
  const Cache<Real> columns(in_a.size());
  pack(in_a, a, columns.data());
  add_columns(sign, in_a.dense().with(in_a.part), columns.data(), in_b, b, in_c, c);
}

// The solvers are the `_work` forms, since the others refuse a right-hand side with a NaN.

template <class Real>
void solve_triangle(Matrix in_t, const Real* t, Matrix in_x, Real* x) {
  using namespace detail::lapack;
  solve_in_columns(in_x, x, [&](Real* columns, Int leading) {
    return routine<Real>(::LAPACKE_strtrs_work, ::LAPACKE_dtrtrs_work)(
        column_major, is_lower(in_t) != in_t.by_rows ? 'L' : 'U', in_t.by_rows ? 'T' : 'N',
        is_strict(in_t) ? 'U' : 'N', in_x.rows, in_x.columns, t, in_t.leading, columns, leading);
  });
}

template <class Real>
void solve_factored(bool transposes, Matrix in_a, const Real* /*a*/, const Real* factors,
                    const Int* pivots, Matrix in_x, Real* x) {
  using namespace detail::lapack;
  solve_in_columns(in_x, x, [&](Real* columns, Int leading) {
    return routine<Real>(::LAPACKE_sgetrs_work, ::LAPACKE_dgetrs_work)(
        column_major, transposes ? 'T' : 'N', in_x.rows, in_x.columns, factors, in_a.rows, pivots,
        columns, leading);
  });
}

template <class Real>
void make_undefined(Matrix in_x, Real* x) {
  using namespace detail::lapack;
  if (is_zero(in_x, x)) return;
  for_each_element(
      in_x, [&](Int i, Int j) { x[in_x.at(i, j)] = std::numeric_limits<Real>::quiet_NaN(); });
}

template <class Real>
Int run_gesv(int layout, Int n, Int nrhs, const Real* a, Int lda, Int* pivots, const Real* b,
             Int ldb, Real* factors, Real* solution) {
  using namespace detail::lapack;
  // It runs on the caller's arrays, so that its errors and its rounding are those of the primal.
  Real *own_a = const_cast<Real*>(a), *own_b = const_cast<Real*>(b);
  const Matrix in_a = matrix(layout, n, n, lda), in_b = matrix(layout, n, nrhs, ldb);
  pack(in_a, a, factors);
  pack(in_b, b, solution);
  const Int info = routine<Real>(::LAPACKE_sgesv, ::LAPACKE_dgesv)(layout, n, nrhs, own_a, lda,
                                                                   pivots, own_b, ldb);
  exchange(factors, in_a, own_a);
  exchange(solution, in_b, own_b);
  return info;
}

template <class Real>
void store_solution(Matrix /*in_a*/, const Real* /*a*/, const Real* /*factors*/,
                    const Int* /*pivots*/, const Real* solution, Matrix in_b, Real* b) {
  detail::lapack::unpack(solution, in_b, b);
}

template <class Real>
void store_factors(bool /*is_singular*/, const Real* factors, const Int* /*pivots*/, Matrix in_a,
                   Real* a) {
  detail::lapack::unpack(factors, in_a, a);
}

}  // namespace lapack
}  // namespace adjoin

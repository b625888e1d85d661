// What derivatives of code that uses LAPACKE call. It needs no other library, not even CBLAS.
//
// The linear operations take zeros to zeros, whatever their other operands hold. So the adjoint of
// a factor that nobody read costs little, and stays zero even if the matrix was singular.
//
// Include this after <lapacke.h>.
#pragma once

#include <adjoin/annotations.h>

#include <cstddef>
#include <cstdint>

namespace adjoin::lapack {

// LAPACKE has macros for these, but rules see only the macros of system headers.
using Int = decltype(::LAPACKE_dpotrf(0, 'L', 0, nullptr, 0));
inline constexpr int row_major = 101, column_major = 102;

/// Where the elements of a matrix lie. Those outside its part count as zeros, and are not touched.
struct ADJOIN_DETAIL_VALUE Matrix {
  enum class Part : std::uint8_t { whole, lower, strictly_lower, upper, strictly_upper };

  Int rows = 0, columns = 0, leading = 1;
  bool by_rows = false;
  Part part = Part::whole;

  std::ptrdiff_t at(Int i, Int j) const {
    return by_rows ? std::ptrdiff_t(i) * leading + j : std::ptrdiff_t(j) * leading + i;
  }
  /// The elements from the first to the last, gaps included.
  std::ptrdiff_t span() const { return size() > 0 ? at(rows - 1, columns - 1) + 1 : 0; }
  std::ptrdiff_t size() const { return std::ptrdiff_t(rows) * columns; }

  Matrix transposed() const;
  Matrix transposed_if(bool wanted) const { return wanted ? transposed() : *this; }
  Matrix lower() const { return with(Part::lower); }
  Matrix strictly_lower() const { return with(Part::strictly_lower); }
  Matrix upper() const { return with(Part::upper); }
  Matrix with(Part other) const { return {rows, columns, leading, by_rows, other}; }
  /// A whole matrix of this size, in columns with no gaps.
  Matrix dense() const { return {rows, columns, rows > 1 ? rows : 1}; }
};

/// An argument of LAPACKE. It is empty if LAPACKE would refuse it.
__attribute__((const)) inline Matrix matrix(int layout, Int rows, Int columns, Int leading);
/// The L of L L^T, in either triangle.
__attribute__((const)) inline Matrix cholesky_factor(int layout, char uplo, Int n, Int leading);

/// c += sign a b
template <class Real>
void add_product(int sign, Matrix in_a, const Real* a, Matrix in_b, const Real* b, Matrix in_c,
                 Real* c);

/// x = t^-1 x. A strict triangle stands for one with a unit diagonal.
template <class Real>
void solve_triangle(Matrix in_t, const Real* t, Matrix in_x, Real* x);

/// x = a^-1 x, or the same with a's transpose. Only the dense factors are read: `a` is there to
/// carry their derivative.
template <class Real>
void solve_factored(bool transposes, Matrix in_a, const Real* a, const Real* factors,
                    const Int* pivots, Matrix in_x, Real* x);

/// Stands for a derivative that does not exist: fills `x` with NaN, unless it is all zeros.
template <class Real>
void make_undefined(Matrix in_x, Real* x);

/// Runs gesv and returns its `info`. Its results go to the dense arrays `factors` and `solution`,
/// and `a` and `b` get their old values back. `pivots` is untouched if nothing was factored.
template <class Real>
Int run_gesv(int layout, Int n, Int nrhs, const Real* a, Int lda, Int* pivots, const Real* b,
             Int ldb, Real* factors, Real* solution);

/// b = solution. The other arguments are for its derivative.
template <class Real>
void store_solution(Matrix in_a, const Real* a, const Real* factors, const Int* pivots,
                    const Real* solution, Matrix in_b, Real* b);

/// a = factors. The other arguments are for its derivative.
template <class Real>
void store_factors(bool is_singular, const Real* factors, const Int* pivots, Matrix in_a, Real* a);

}  // namespace adjoin::lapack

// Adjoin keeps calls of these functions as they are, so it is not shown their bodies.
#ifndef __ADJOIN__
#include <adjoin/lapack/definitions.h>
#endif

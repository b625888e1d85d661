// Adjoin reads Eigen's own code, but for its storage and its large kernels, which these replace.
// The model of a static member takes a null pointer to its class first.
#pragma once

#include <adjoin/eigen.h>

#include <type_traits>
#include <utility>

#include "dense.h"
#include "vector_model.h"

namespace adjoin::detail {

namespace DenseStorage_model {  // NOLINT(readability-identifier-naming): Eigen's name.

using Eigen::Dynamic, Eigen::Index;

template <class S>
struct Layout;
template <class T, int Size, int Rows, int Columns, int Options>
struct Layout<Eigen::DenseStorage<T, Size, Rows, Columns, Options>> {
  using Scalar = T;
  static constexpr int size = Size, rows = Rows, columns = Columns;
  static constexpr bool is_on_heap = Size == Dynamic;
  static constexpr bool keeps_rows = Rows == Dynamic && (!is_on_heap || Columns == Dynamic);
  static constexpr bool keeps_columns = Columns == Dynamic && (!is_on_heap || Rows == Dynamic);
};
template <class S>
using Of = Layout<std::remove_const_t<S>>;

template <class S>
auto data(S& s) -> decltype(s.data()) {
  if constexpr (Of<S>::is_on_heap)
    return parts::elements(s).data();
  else
    return parts::coefficients(s);
}

template <class S>
Index rows(const S& s) {
  if constexpr (Of<S>::keeps_rows)
    return parts::rows(s);
  else
    return static_cast<Index>(parts::elements(s).size()) / Of<S>::columns;
}
template <class S>
Index cols(const S& s) {
  if constexpr (Of<S>::keeps_columns)
    return parts::cols(s);
  else
    return static_cast<Index>(parts::elements(s).size()) / Of<S>::rows;
}

template <class S>
void set_extents(S& s, Index rows, Index columns) {
  if constexpr (Of<S>::keeps_rows) parts::set_rows(s, rows);
  if constexpr (Of<S>::keeps_columns) parts::set_cols(s, columns);
}

template <class S>
void resize(S& s, Index size, Index rows, Index columns) {
  if constexpr (Of<S>::is_on_heap) vector_model::set_vector_size(parts::elements(s), size);
  DenseStorage_model::set_extents(s, rows, columns);
}
template <class S>
void conservativeResize(S& s, Index size, Index rows,
                        Index columns) {  // NOLINT(readability-identifier-naming)
  DenseStorage_model::resize(s, size, rows, columns);
}

template <class S>
S& assign_from(S& s, const std::remove_const_t<S>& other) {
  const Index size = other.rows() * other.cols();
  DenseStorage_model::resize(s, size, other.rows(), other.cols());
  for (Index i = 0; i < size; ++i) s.data()[i] = other.data()[i];
  return s;
}

template <class S>
void swap(S& s, S& other) {
  const Index rows = s.rows(), columns = s.cols(), other_rows = other.rows(),
              other_columns = other.cols();
  if constexpr (Of<S>::is_on_heap) {
    parts::elements(s).swap(parts::elements(other));
  } else {
    for (Index i = 0; i < Of<S>::size; ++i) std::swap(s.data()[i], other.data()[i]);
  }
  DenseStorage_model::set_extents(s, other_rows, other_columns);
  DenseStorage_model::set_extents(other, rows, columns);
}

template <class S, class = std::enable_if_t<Of<S>::is_on_heap>>
S& assign_from(S& s, std::remove_const_t<S>&& other) {
  DenseStorage_model::swap(s, other);
  return s;
}

template <class S>
void construct(S& s) {
  DenseStorage_model::set_extents(s, 0, 0);
}
template <class S>
void construct(S& s, Eigen::internal::constructor_without_unaligned_array_assert /*unused*/) {
  DenseStorage_model::construct(s);
}
template <class S>
void construct(S& s, Index size, Index rows, Index columns) {
  DenseStorage_model::resize(s, size, rows, columns);
}
template <class S>
void construct(S& s, const std::remove_const_t<S>& other) {
  DenseStorage_model::assign_from(s, other);
}
template <class S, class = std::enable_if_t<Of<S>::is_on_heap>>
void construct(S& s, std::remove_const_t<S>&& other) {
  DenseStorage_model::construct(s);
  DenseStorage_model::swap(s, other);
}

}  // namespace DenseStorage_model

namespace check_rows_cols_for_overflow_model {

/// A size that overflows is one that no allocation grants.
template <class Check>
void run(Check* /*tag*/, Eigen::Index /*rows*/, Eigen::Index /*columns*/) {}

}  // namespace check_rows_cols_for_overflow_model

namespace eigen_model {

template <class M>
inline constexpr bool is_real = std::is_floating_point_v<typename M::Scalar>;

/// The matrix itself if its elements are in memory, and else their values.
template <class M>
decltype(auto) in_memory(const M& matrix) {
  if constexpr (!std::is_base_of_v<Eigen::DenseBase<M>, M>)
    return matrix.toDenseMatrix();
  else if constexpr ((M::Flags & Eigen::DirectAccessBit) != 0)
    return (matrix);
  else
    return typename M::PlainObject(matrix);
}

/// Calls `change` with the matrix itself if its elements are in memory, and else with a copy.
template <class M, class Change>
void change_in_memory(M& matrix, Change change) {
  if constexpr ((M::Flags & Eigen::DirectAccessBit) != 0) {
    change(matrix);
  } else {
    typename M::PlainObject copy = matrix;
    change(copy);
    matrix = copy;
  }
}

template <class Sum, class Left, class Right>
void add_product(Sum& sum, const Left& left, const Right& right, typename Sum::Scalar alpha) {
  const auto& a = eigen_model::in_memory(left);
  const auto& b = eigen_model::in_memory(right);
  if constexpr (is_real<Sum>) {
    eigen_model::change_in_memory(sum, [&](auto& c) {
      dense::add_product(a.rows(), b.cols(), a.cols(), alpha, a.data(), a.rowStride(),
                         a.colStride(), b.data(), b.rowStride(), b.colStride(), c.data(),
                         c.rowStride(), c.colStride());
    });
  } else {
    sum += alpha * a.lazyProduct(b);
  }
}

}  // namespace eigen_model

namespace generic_product_impl_model {

using Eigen::DenseShape, Eigen::SelfAdjointShape, Eigen::TriangularShape;

template <class Left, class Right, int Kind>
inline constexpr bool is_large = false;
template <int Kind>
inline constexpr bool is_large<DenseShape, DenseShape, Kind> =
    Kind == Eigen::GemmProduct || Kind == Eigen::GemvProduct;
template <int Kind>
inline constexpr bool is_large<TriangularShape, DenseShape, Kind> = true;
template <int Kind>
inline constexpr bool is_large<DenseShape, TriangularShape, Kind> = true;
template <int Kind>
inline constexpr bool is_large<SelfAdjointShape, DenseShape, Kind> = true;
template <int Kind>
inline constexpr bool is_large<DenseShape, SelfAdjointShape, Kind> = true;

template <class Product>
struct IfLarge {};
template <class L, class R, class LeftShape, class RightShape, int Kind>
struct IfLarge<Eigen::internal::generic_product_impl<L, R, LeftShape, RightShape, Kind>>
    : std::enable_if<is_large<LeftShape, RightShape, Kind>> {};

// NOLINTBEGIN(readability-identifier-naming): Eigen's names.
template <class Product, class Sum, class L, class R, class Scalar>
typename IfLarge<Product>::type scaleAndAddTo(Product* /*tag*/, Sum& sum, const L& left,
                                              const R& right, const Scalar& alpha) {
  eigen_model::add_product(sum, left, right, alpha);
}
template <class Product, class Sum, class L, class R>
typename IfLarge<Product>::type evalTo(Product* /*tag*/, Sum& sum, const L& left, const R& right) {
  sum.setZero();
  eigen_model::add_product(sum, left, right, 1);
}
template <class Product, class Sum, class L, class R>
typename IfLarge<Product>::type addTo(Product* /*tag*/, Sum& sum, const L& left, const R& right) {
  eigen_model::add_product(sum, left, right, 1);
}
template <class Product, class Sum, class L, class R>
typename IfLarge<Product>::type subTo(Product* /*tag*/, Sum& sum, const L& left, const R& right) {
  eigen_model::add_product(sum, left, right, -1);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace generic_product_impl_model

namespace triangular_solver_selector_model {

template <class Left, class Right, int Side, int Mode, int Count, class L, class R,
          class = std::enable_if_t<eigen_model::is_real<L>>>
void run(Eigen::internal::triangular_solver_selector<Left, Right, Side, Mode, Eigen::NoUnrolling,
                                                     Count>* /*tag*/,
         const L& triangle, R& solution) {
  constexpr bool is_lower = (Mode & Eigen::Lower) != 0, is_unit = (Mode & Eigen::UnitDiag) != 0;
  const auto& a = eigen_model::in_memory(triangle);
  eigen_model::change_in_memory(solution, [&](auto& x) {
    if constexpr (Side == Eigen::OnTheLeft) {
      dense::solve_triangular(is_lower, is_unit, x.rows(), x.cols(), a.data(), a.rowStride(),
                              a.colStride(), x.data(), x.rowStride(), x.colStride());
    } else {
      dense::solve_triangular(!is_lower, is_unit, x.cols(), x.rows(), a.data(), a.colStride(),
                              a.rowStride(), x.data(), x.colStride(), x.rowStride());
    }
  });
}

}  // namespace triangular_solver_selector_model
}  // namespace adjoin::detail

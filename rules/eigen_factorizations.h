// Eigen's PartialPivLU, LLT and LDLT. If the program only solves with the factors, their shadow
// holds the derivative of the matrix, and a solve is differentiated by the implicit formula. If it
// reads them, they get derivatives of their own, and a solve is two triangular ones.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include <vector>

#include "eigen_model.h"
#include "intrinsics.h"

// NOLINTBEGIN(readability-identifier-naming): Eigen's names.
namespace adjoin::detail {

namespace eigen_model {

using dense::Factors, Eigen::Index;

template <class M>
using IfReal = std::enable_if_t<is_real<M>>;

template <class Factorization>
struct Members : Factorization {
  template <class Own = Members>
  static constexpr auto lu() {
    return &Own::m_lu;
  }
  template <class Own = Members>
  static constexpr auto swaps() {
    return &Own::m_rowsTranspositions;
  }
  template <class Own = Members>
  static constexpr auto sign() {
    return &Own::m_det_p;
  }
  template <class Own = Members>
  static constexpr auto matrix() {
    return &Own::m_matrix;
  }
};

/// The upper triangle of a matrix is the lower one of its transpose.
template <int Triangle, class M>
int factor(Factors kind, M& a, int* swaps) {
  const Index down = Triangle == Eigen::Lower ? a.rowStride() : a.colStride();
  const Index across = Triangle == Eigen::Lower ? a.colStride() : a.rowStride();
  if (reads_factors()) return dense::factor(kind, a.rows(), a.data(), down, across, swaps);
  return dense::factor_for_solves(kind, a.rows(), a.data(), down, across, swaps);
}

template <int Triangle, class M, class X>
void solve(Factors kind, bool is_transposed, const M& f, const int* swaps, X& solution) {
  const Index n = f.rows();
  const Index down = Triangle == Eigen::Lower ? f.rowStride() : f.colStride();
  const Index across = Triangle == Eigen::Lower ? f.colStride() : f.rowStride();
  eigen_model::change_in_memory(solution, [&](auto& x) {
    if (!reads_factors()) {
      dense::solve(kind, is_transposed, n, x.cols(), f.data(), down, across, swaps, x.data(),
                   x.rowStride(), x.colStride());
      return;
    }
    const auto exchange = [&](Index i) {
      for (Index j = 0; j < x.cols(); ++j) std::swap(x.coeffRef(i, j), x.coeffRef(swaps[i], j));
    };
    const auto substitute = [&](bool is_lower, bool is_unit, bool is_flipped) {
      dense::solve_triangular(is_lower, is_unit, n, x.cols(), f.data(), is_flipped ? across : down,
                              is_flipped ? down : across, x.data(), x.rowStride(), x.colStride());
    };
    const bool is_lu = kind == Factors::LU, is_ldlt = kind == Factors::LDLT;
    if (is_ldlt || (is_lu && !is_transposed))
      for (Index i = 0; i < n; ++i) exchange(i);
    substitute(true, is_lu ? !is_transposed : is_ldlt, is_lu && is_transposed);
    if (is_ldlt) {
      for (Index i = 0; i < n; ++i) {
        const auto pivot = f.coeff(i, i);
        const bool is_usable = std::abs(pivot) > (std::numeric_limits<typename M::Scalar>::min)();
        for (Index j = 0; j < x.cols(); ++j)
          x.coeffRef(i, j) = is_usable ? x.coeff(i, j) / pivot : 0;
      }
    }
    substitute(false, is_lu ? is_transposed : is_ldlt, !is_lu || is_transposed);
    if (is_ldlt || (is_lu && is_transposed))
      for (Index i = n - 1; i >= 0; --i) exchange(i);
  });
}

}  // namespace eigen_model

namespace function_model {

template <class M, class Swaps, class = eigen_model::IfReal<M>>
void partial_lu_inplace(M& a, Swaps& swaps, int& count) {
  count = eigen_model::factor<Eigen::Lower>(dense::Factors::LU, a, swaps.indices().data());
}

}  // namespace function_model

namespace LLT_Traits_model {

template <class M, int Triangle, class = eigen_model::IfReal<M>>
bool inplace_decomposition(Eigen::internal::LLT_Traits<M, Triangle>* /*tag*/, M& a) {
  std::vector<int> swaps(a.rows());
  return eigen_model::factor<Triangle>(dense::Factors::LLT, a, swaps.data()) != 0;
}

}  // namespace LLT_Traits_model

namespace ldlt_inplace_model {

template <int Triangle, class M, class Swaps, class Workspace, class = eigen_model::IfReal<M>>
bool unblocked(Eigen::internal::ldlt_inplace<Triangle>* /*tag*/, M& a, Swaps& swaps,
               Workspace& /*unused*/, Eigen::internal::SignMatrix& sign) {
  const int outcome =
      eigen_model::factor<Triangle>(dense::Factors::LDLT, a, swaps.indices().data());
  sign = static_cast<Eigen::internal::SignMatrix>(outcome / 2);
  return outcome % 2 != 0;
}

}  // namespace ldlt_inplace_model

namespace PartialPivLU_model {

using eigen_model::IfReal, eigen_model::Members;

template <class LU, class X>
void solve_in_place(const LU& lu, bool is_transposed, X& x) {
  eigen_model::solve<Eigen::Lower>(dense::Factors::LU, is_transposed, lu.*Members<LU>::lu(),
                                   (lu.*Members<LU>::swaps()).indices().data(), x);
}
template <class LU, class B, class X, class = IfReal<LU>>
void _solve_impl(const LU& lu, const B& b, X& x) {
  x = b;
  PartialPivLU_model::solve_in_place(lu, false, x);
}
template <class LU, class B, class X, class = IfReal<LU>>
void _solve_impl_transposed(const LU& lu, const B& b, X& x) {
  x = b;
  PartialPivLU_model::solve_in_place(lu, true, x);
}

template <class LU, class = IfReal<LU>>
typename LU::Scalar determinant(const LU& lu) {
  const auto& f = lu.*Members<LU>::lu();
  const typename LU::Scalar sign = lu.*Members<LU>::sign();
  if (reads_factors()) return sign * f.diagonal().prod();
  return sign * dense::pivot_product(f.rows(), f.data(), f.rowStride(), f.colStride(),
                                     (lu.*Members<LU>::swaps()).indices().data());
}

}  // namespace PartialPivLU_model

namespace LLT_model {

template <class LLT, class X, class = eigen_model::IfReal<LLT>>
void solveInPlace(const LLT& llt, const Eigen::MatrixBase<X>& x) {
  eigen_model::solve<LLT::UpLo>(dense::Factors::LLT, false,
                                llt.*eigen_model::Members<LLT>::matrix(), nullptr,
                                x.const_cast_derived());
}
template <class LLT, class B, class X, class = eigen_model::IfReal<LLT>>
void _solve_impl_transposed(const LLT& llt, const B& b, X& x) {
  x = b;
  LLT_model::solveInPlace(llt, x);
}

}  // namespace LLT_model

namespace LDLT_model {

template <class LDLT, class B, class X, class = eigen_model::IfReal<LDLT>>
void _solve_impl_transposed(const LDLT& ldlt, const B& b, X& x) {
  x = b;
  eigen_model::solve<LDLT::UpLo>(dense::Factors::LDLT, false,
                                 ldlt.*eigen_model::Members<LDLT>::matrix(),
                                 ldlt.transpositionsP().indices().data(), x);
}

}  // namespace LDLT_model
}  // namespace adjoin::detail
// NOLINTEND(readability-identifier-naming)

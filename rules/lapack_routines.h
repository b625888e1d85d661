// LAPACKE's own functions. lapack.h includes this once for each precision, with `REAL` and
// `LAPACKE` set.

namespace adjoin::detail::function_model {

inline lapack_rules::Int LAPACKE(gesv)(int layout, lapack_rules::Int n, lapack_rules::Int nrhs,
                                       REAL* a, lapack_rules::Int lda, lapack_rules::Int* ipiv,
                                       REAL* b, lapack_rules::Int ldb) {
  return lapack_rules::gesv(layout, n, nrhs, a, lda, ipiv, b, ldb);
}

}  // namespace adjoin::detail::function_model

namespace adjoin::detail::lapack_rules {

ADJOIN_FORWARD_RULE(::LAPACKE(potrf), a[matrix(layout, n, n, lda).span()])
inline Int LAPACKE(potrf_tangent)(int layout, char uplo, Int n, REAL* a, REAL* d_a, Int lda) {
  const Int info = ::LAPACKE(potrf)(layout, uplo, n, a, lda);
  if (has_derivative(d_a)) differentiate_potrf(info, cholesky_factor(layout, uplo, n, lda), a, d_a);
  return info;
}

ADJOIN_FORWARD_RULE(::LAPACKE(potrs), a[matrix(layout, n, n, lda).span()],
                    b[matrix(layout, n, nrhs, ldb).span()])
inline Int LAPACKE(potrs_tangent)(int layout, char uplo, Int n, Int nrhs, const REAL* a,
                                  const REAL* d_a, Int lda, REAL* b, REAL* d_b, Int ldb) {
  const Int info = ::LAPACKE(potrs)(layout, uplo, n, nrhs, a, lda, b, ldb);
  if (has_derivative(d_b) && info == 0) {
    differentiate_potrs(cholesky_factor(layout, uplo, n, lda), a, d_a, matrix(layout, n, nrhs, ldb),
                        b, d_b);
  }
  return info;
}

}  // namespace adjoin::detail::lapack_rules

#undef REAL
#undef LAPACKE

#include "calls.h"

#include <lapacke.h>

int run(const Call& call, double* m) {
  const auto [routine, layout, uplo, n, nrhs, lda, ldb, b_start] = call;
  if (routine == Routine::potrf) return LAPACKE_dpotrf(layout, uplo, n, m, lda);
  if (routine == Routine::potrs)
    return LAPACKE_dpotrs(layout, uplo, n, nrhs, m, lda, m + b_start, ldb);
  lapack_int pivots[largest_order];
  return LAPACKE_dgesv(layout, n, nrhs, m, lda, pivots, m + b_start, ldb);
}

int run(const Call& call, float* m) {
  const auto [routine, layout, uplo, n, nrhs, lda, ldb, b_start] = call;
  if (routine == Routine::potrf) return LAPACKE_spotrf(layout, uplo, n, m, lda);
  if (routine == Routine::potrs)
    return LAPACKE_spotrs(layout, uplo, n, nrhs, m, lda, m + b_start, ldb);
  lapack_int pivots[largest_order];
  return LAPACKE_sgesv(layout, n, nrhs, m, lda, pivots, m + b_start, ldb);
}

ADJOIN_FORWARD(run, m)
int forward(const Call& call, double* m, double* t);

ADJOIN_FORWARD(run, m)
int forward(const Call& call, float* m, float* t);

ADJOIN_REVERSE(run, m)
int reverse(const Call& call, double* m, double* d);

ADJOIN_REVERSE(run, m)
int reverse(const Call& call, float* m, float* d);

ADJOIN_FORWARD(run, m, width = width)
int batched_forward(const Call& call, double* m, Pair* t);

ADJOIN_REVERSE(run, m, width = width)
int batched_reverse(const Call& call, double* m, Pair* d);

ADJOIN_FORWARD(forward, m, t)
int forward_forward(const Call& call, double* m, double* m_t, double* t, double* t_t);

ADJOIN_REVERSE(forward, m, t)
int reverse_forward(const Call& call, double* m, double* m_d, double* t, double* t_d);

ADJOIN_FORWARD(reverse, m, d, width = width)
int batched_forward_reverse(const Call& call, double* m, Pair* m_t, double* d, Pair* d_t);

ADJOIN_REVERSE(reverse, m, d)
int reverse_reverse(const Call& call, double* m, double* m_d, double* d, double* d_d);

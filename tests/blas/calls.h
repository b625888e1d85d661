// One function that makes any BLAS call, so that a few derivatives cover every option.
#pragma once

#include <adjoin/adjoin.h>
#include <cblas.h>

enum class Routine { Dot, Nrm2, Axpy, Scal, Copy, Gemv, Ger, Gemm, Syrk, Trsv, Trsm };

/// The operands lie in one array, the state, and start at these indices. Inputs are `a` and `b`,
/// and the output is `c`, whose first element takes the result of dot and nrm2.
constexpr int alpha_at = 0, beta_at = 1, a_at = 2, b_at = 26, c_at = 50, state_size = 74;

struct Call {
  Routine routine;
  CBLAS_LAYOUT layout = CblasColMajor;
  CBLAS_TRANSPOSE op_a = CblasNoTrans, op_b = CblasNoTrans;
  CBLAS_SIDE side = CblasLeft;
  CBLAS_UPLO uplo = CblasUpper;
  CBLAS_DIAG diag = CblasNonUnit;
  int m = 0, n = 0, k = 0;
  int lda = 1, ldb = 1, ldc = 1;  // For a vector, its stride.
  bool b_is_a = false;
};

/// The inputs that `run` takes from the state. It takes the others from `constants`.
enum Active { None = 0, Alpha = 1, Beta = 2, A = 4, B = 8, All = 15 };

template <class Real, int active>
void run(const Call& call, const Real* constants, Real* state);

ADJOIN_FORWARD(run<double, All>, state)
void all_forward(const Call& call, const double* constants, double* state, double* d_state);
ADJOIN_REVERSE(run<double, All>, state)
void all_reverse(const Call& call, const double* constants, double* state, double* d_state);

ADJOIN_FORWARD(run<float, All>, state)
void single_forward(const Call& call, const float* constants, float* state, float* d_state);
ADJOIN_REVERSE(run<float, All>, state)
void single_reverse(const Call& call, const float* constants, float* state, float* d_state);

ADJOIN_FORWARD(run<double, None>, state)
void none_forward(const Call& call, const double* constants, double* state, double* d_state);
ADJOIN_REVERSE(run<double, None>, state)
void none_reverse(const Call& call, const double* constants, double* state, double* d_state);

ADJOIN_FORWARD(run<double, Alpha | A>, state)
void alpha_and_a_forward(const Call& call, const double* constants, double* state, double* d_state);
ADJOIN_REVERSE(run<double, Alpha | A>, state)
void alpha_and_a_reverse(const Call& call, const double* constants, double* state, double* d_state);

ADJOIN_FORWARD(run<double, Beta | B>, state)
void beta_and_b_forward(const Call& call, const double* constants, double* state, double* d_state);
ADJOIN_REVERSE(run<double, Beta | B>, state)
void beta_and_b_reverse(const Call& call, const double* constants, double* state, double* d_state);

constexpr int width = 3;
using Batch = adjoin::Lanes<double, width>;
ADJOIN_FORWARD(run<double, All>, state, width = 3)
void batched_forward(const Call& call, const double* constants, double* state, Batch* d_state);
ADJOIN_REVERSE(run<double, All>, state, width = 3)
void batched_reverse(const Call& call, const double* constants, double* state, Batch* d_state);

ADJOIN_FORWARD(all_reverse, state, d_state)
void forward_over_reverse(const Call& call, const double* constants, double* state, double* t_state,
                          double* d_state, double* t_d_state);
ADJOIN_REVERSE(all_reverse, state, d_state)
void reverse_over_reverse(const Call& call, const double* constants, double* state, double* a_state,
                          double* d_state, double* a_d_state);
ADJOIN_REVERSE(all_forward, state, d_state)
void reverse_over_forward(const Call& call, const double* constants, double* state, double* a_state,
                          double* d_state, double* a_d_state);

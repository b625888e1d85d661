// One call of LAPACKE on arrays that are listed in and out, and its derivatives in every mode.
#pragma once

#include <adjoin/adjoin.h>

enum class Routine { gesv, potrf, potrs };

struct Call {
  Routine routine;
  int layout;
  char uplo;
  int n, nrhs, lda, ldb;
  int b_start;  // `a` starts the memory, and `b` lies in it too.
};

inline constexpr int largest_order = 11, width = 2;
using Pair = adjoin::Lanes<double, width>;

/// Each returns `info`. `m` is the memory, `t` a tangent and `d` an adjoint.
int run(const Call& call, double* m);
int run(const Call& call, float* m);

int forward(const Call& call, double* m, double* t);
int forward(const Call& call, float* m, float* t);
int reverse(const Call& call, double* m, double* d);
int reverse(const Call& call, float* m, float* d);
int batched_forward(const Call& call, double* m, Pair* t);
int batched_reverse(const Call& call, double* m, Pair* d);

/// The outer derivative's shadow follows each array of the inner one.
int forward_forward(const Call& call, double* m, double* m_t, double* t, double* t_t);
int reverse_forward(const Call& call, double* m, double* m_d, double* t, double* t_d);
int batched_forward_reverse(const Call& call, double* m, Pair* m_t, double* d, Pair* d_t);
int reverse_reverse(const Call& call, double* m, double* m_d, double* d, double* d_d);

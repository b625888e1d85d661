// Functions of every rank's x to every rank's y, each with the same set of derivatives.
#pragma once

#include <adjoin/adjoin.h>
#include <mpi.h>

#include <vector>

constexpr int n = 4;  // The length of x and of y on one rank.
constexpr int most_ranks = 4;
using Pair = adjoin::Lanes<double, 2>;

struct Ring {
  MPI_Comm comm;
  int rank, size, left, right;
};

struct Case {
  const char* name;
  void (*primal)(const double*, double*, Ring);
  void (*forward)(const double*, const double*, double*, double*, Ring);
  void (*reverse)(const double*, double*, double*, double*, Ring);
  void (*forward_pair)(const double*, const Pair*, double*, Pair*, Ring);
  void (*reverse_pair)(const double*, Pair*, double*, Pair*, Ring);
  void (*forward_over_reverse)(const double*, const Pair*, double*, Pair*, double*, Pair*, double*,
                               Pair*, Ring);
  void (*reverse_over_reverse)(const double*, double*, double*, double*, double*, double*, double*,
                               double*, Ring);
  void (*reverse_over_forward)(const double*, double*, const Pair*, double*, double*, Pair*, Pair*,
                               Ring);
  bool uses_float;
};

inline std::vector<Case>& cases() {
  static std::vector<Case> all;
  return all;
}

// clang-format off
#define CASE(f, uses_float)                                                                        \
  ADJOIN_FORWARD(f, x, y)                                                                          \
  void f##_forward(const double* x, const double* dx, double* y, double* dy, Ring ring);           \
  ADJOIN_REVERSE(f, x, y)                                                                          \
  void f##_reverse(const double* x, double* dx, double* y, double* dy, Ring ring);                 \
  ADJOIN_FORWARD(f, x, y, width = 2)                                                               \
  void f##_forward_pair(const double* x, const Pair* dx, double* y, Pair* dy, Ring ring);          \
  ADJOIN_REVERSE(f, x, y, width = 2)                                                               \
  void f##_reverse_pair(const double* x, Pair* dx, double* y, Pair* dy, Ring ring);                \
  ADJOIN_FORWARD(f##_reverse, x, dx, y, dy, width = 2)                                             \
  void f##_fr(const double* x, const Pair* tx, double* dx, Pair* tdx, double* y, Pair* ty,         \
              double* dy, Pair* tdy, Ring ring);                                                   \
  ADJOIN_REVERSE(f##_reverse, x, dx, y, dy)                                                        \
  void f##_rr(const double* x, double* ax, double* dx, double* adx, double* y, double* ay,         \
              double* dy, double* ady, Ring ring);                                                 \
  ADJOIN_REVERSE(f##_forward_pair, x, y, dy)                                                       \
  void f##_rf(const double* x, double* ax, const Pair* dx, double* y, double* ay, Pair* dy,        \
              Pair* ady, Ring ring);                                                               \
  const bool f##_is_listed = (cases().push_back({#f, f, f##_forward, f##_reverse,                  \
      f##_forward_pair, f##_reverse_pair, f##_fr, f##_rr, f##_rf, uses_float}), true)
// clang-format on

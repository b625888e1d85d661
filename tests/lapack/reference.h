// The three routines as textbook loops, for any kind of number.
#pragma once

#include <lapacke.h>

#include <cmath>
#include <utility>

#include "../random/dual.h"
#include "calls.h"

namespace reference {

using Number = dual::Dual<dual::Dual<double>>;

inline int place(const Call& call, int i, int j, int ld) {
  return call.layout == LAPACK_ROW_MAJOR ? i * ld + j : j * ld + i;
}

/// Expects the call to succeed.
inline void run(const Call& call, Number* m) {
  const int n = call.n;
  const auto a = [&](int i, int j) -> Number& { return m[place(call, i, j, call.lda)]; };
  const auto b = [&](int i, int j) -> Number& {
    return m[call.b_start + place(call, i, j, call.ldb)];
  };
  const bool is_lu = call.routine == Routine::gesv;
  const bool is_lower = is_lu || call.uplo == 'L' || call.uplo == 'l';
  const auto l = [&](int i, int j) -> Number& { return is_lower ? a(i, j) : a(j, i); };

  if (call.routine == Routine::potrf) {
    for (int j = 0; j < n; ++j) {
      for (int i = j; i < n; ++i) {
        for (int k = 0; k < j; ++k) l(i, j) = l(i, j) - l(i, k) * l(j, k);
        l(i, j) = i == j ? sqrt(l(j, j)) : l(i, j) / l(j, j);
      }
    }
    return;
  }

  for (int k = 0; is_lu && k < n; ++k) {
    int pivot = k;
    for (int i = k; i < n; ++i)
      if (std::abs(a(i, k).value.value) > std::abs(a(pivot, k).value.value)) pivot = i;
    for (int j = 0; j < n; ++j) std::swap(a(k, j), a(pivot, j));
    for (int j = 0; j < call.nrhs; ++j) std::swap(b(k, j), b(pivot, j));
    for (int i = k + 1; i < n; ++i) {
      a(i, k) = a(i, k) / a(k, k);
      for (int j = k + 1; j < n; ++j) a(i, j) = a(i, j) - a(i, k) * a(k, j);
    }
  }

  for (int j = 0; j < call.nrhs; ++j) {
    for (int i = 0; i < n; ++i) {
      for (int k = 0; k < i; ++k) b(i, j) = b(i, j) - l(i, k) * b(k, j);
      if (!is_lu) b(i, j) = b(i, j) / l(i, i);
    }
    for (int i = n - 1; i >= 0; --i) {
      for (int k = i + 1; k < n; ++k) b(i, j) = b(i, j) - (is_lu ? a(i, k) : l(k, i)) * b(k, j);
      b(i, j) = b(i, j) / a(i, i);
    }
  }
}

}  // namespace reference

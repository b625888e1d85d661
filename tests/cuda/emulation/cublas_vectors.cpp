// cuBLAS's routines that take vectors.
#include <algorithm>
#include <cmath>

#include "tests/cuda/emulation/cublas_handle.h"

using namespace emulation;
using namespace emulation::cublas;

namespace {

template <class Real>
class Vector {
 public:
  Vector(const Real* data, int length, int increment)
      : data_(const_cast<Real*>(data)), length_(std::max(length, 0)), increment_(increment) {
    const long long span = length_ == 0 ? 0 : (length_ - 1LL) * std::abs(increment) + 1;
    require_array(data, span * sizeof(Real), sizeof(Real));
  }

  int size() const { return length_; }
  Real& operator[](long long i) const {
    return data_[(increment_ < 0 ? i + 1 - length_ : i) * increment_];
  }

  void require_writable() const {
    require(increment_ != 0 || length_ <= 1, invalid, "threads would race to write one element");
  }

 private:
  Real* data_;
  int length_, increment_;
};

/// Sets each y[i] to `value(i)`.
template <class Real, class Value>
void update(cublasHandle_t handle, Vector<Real> y, Value value) {
  y.require_writable();
  const auto work = [=] {
    for (int i = 0; i < y.size(); ++i) y[i] = value(i);
  };
  handle->submit(work, invalid);
}

template <class Real>
void axpy(cublasHandle_t handle, const Real* alpha_address, Vector<Real> x, Vector<Real> y) {
  const auto alpha = read_scalar<Real>(handle, alpha_address);
  update(handle, y, [=](int i) { return y[i] + alpha * x[i]; });
}

template <class Real>
void scal(cublasHandle_t handle, const Real* alpha_address, Vector<Real> x) {
  const auto alpha = read_scalar<Real>(handle, alpha_address);
  update(handle, x, [=](int i) { return alpha * x[i]; });
}

template <class Real>
void copy(cublasHandle_t handle, Vector<Real> x, Vector<Real> y) {
  update(handle, y, [=](int i) { return x[i]; });
}

/// A result for the host makes the call wait.
template <class Real>
void dot(cublasHandle_t handle, Vector<Real> x, Vector<Real> y, Real* result, bool takes_root) {
  require_host_scalar(handle, result);
  const auto work = [=] {
    Real sum = 0;
    for (int i = 0; i < x.size(); ++i) sum += x[i] * y[i];
    *result = takes_root ? std::sqrt(sum) : sum;
  };
  handle->submit(work, invalid);
  drain(handle->stream);
}

/// False if the matrix is empty, and the call has nothing to do.
template <class Real>
bool check_matrix(int m, int n, const Real* a, int lda, int incx, int incy) {
  require(m >= 0 && n >= 0 && lda >= std::max(m, 1), invalid, "the matrix has a bad size");
  require(incx != 0 && incy != 0, invalid, "an increment is 0");
  if (m == 0 || n == 0) return false;
  require_array(a, ((n - 1LL) * lda + m) * sizeof(Real), sizeof(Real));
  return true;
}

template <class Real>
void gemv(cublasHandle_t handle, cublasOperation_t op, int m, int n, const Real* alpha_address,
          const Real* a, long long lda, const Real* x_data, int incx, const Real* beta_address,
          Real* y_data, int incy) {
  if (!check_matrix(m, n, a, static_cast<int>(lda), incx, incy)) return;
  const bool is_plain = op == CUBLAS_OP_N;
  const Vector<Real> x(x_data, is_plain ? n : m, incx), y(y_data, is_plain ? m : n, incy);
  const auto alpha = read_scalar<Real>(handle, alpha_address);
  const auto beta = read_scalar<Real>(handle, beta_address);
  update(handle, y, [=](int i) {
    Real sum = 0;
    for (int j = 0; j < x.size(); ++j) sum += a[is_plain ? j * lda + i : i * lda + j] * x[j];
    return beta == 0 ? alpha * sum : alpha * sum + beta * y[i];
  });
}

template <class Real>
void ger(cublasHandle_t handle, int m, int n, const Real* alpha_address, const Real* x_data,
         int incx, const Real* y_data, int incy, Real* a, long long lda) {
  if (!check_matrix(m, n, a, static_cast<int>(lda), incx, incy)) return;
  const Vector<Real> x(x_data, m, incx), y(y_data, n, incy);
  const auto alpha = read_scalar<Real>(handle, alpha_address);
  const auto work = [=] {
    for (int j = 0; j < n; ++j)
      for (int i = 0; i < m; ++i) a[j * lda + i] += alpha * x[i] * y[j];
  };
  handle->submit(work, invalid);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): `Real` is a type.
#define DEFINE_ROUTINES(letter, Real)                                                              \
  cublasStatus_t cublas##letter##axpy_v2(cublasHandle_t handle, int n, const Real* alpha,          \
                                         const Real* x, int incx, Real* y, int incy) {             \
    return call("cublas" #letter "axpy", handle,                                                   \
                [&] { axpy<Real>(handle, alpha, {x, n, incx}, {y, n, incy}); });                   \
  }                                                                                                \
  cublasStatus_t cublas##letter##scal_v2(cublasHandle_t handle, int n, const Real* alpha, Real* x, \
                                         int incx) {                                               \
    return call("cublas" #letter "scal", handle,                                                   \
                [&] { scal<Real>(handle, alpha, {x, incx > 0 ? n : 0, incx}); });                  \
  }                                                                                                \
  cublasStatus_t cublas##letter##copy_v2(cublasHandle_t handle, int n, const Real* x, int incx,    \
                                         Real* y, int incy) {                                      \
    return call("cublas" #letter "copy", handle,                                                   \
                [&] { copy<Real>(handle, {x, n, incx}, {y, n, incy}); });                          \
  }                                                                                                \
  cublasStatus_t cublas##letter##dot_v2(cublasHandle_t handle, int n, const Real* x, int incx,     \
                                        const Real* y, int incy, Real* result) {                   \
    return call("cublas" #letter "dot", handle, [&] {                                              \
      dot<Real>(handle, {x, n, incx}, {y, n, incy}, result, /*takes_root=*/false);                 \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublas##letter##nrm2_v2(cublasHandle_t handle, int n, const Real* x, int incx,    \
                                         Real* result) {                                           \
    return call("cublas" #letter "nrm2", handle, [&] {                                             \
      const Vector<Real> vector(x, incx > 0 ? n : 0, incx);                                        \
      dot(handle, vector, vector, result, /*takes_root=*/true);                                    \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublas##letter##gemv_v2(                                                          \
      cublasHandle_t handle, cublasOperation_t op, int m, int n, const Real* alpha, const Real* a, \
      int lda, const Real* x, int incx, const Real* beta, Real* y, int incy) {                     \
    return call("cublas" #letter "gemv", handle,                                                   \
                [&] { gemv(handle, op, m, n, alpha, a, lda, x, incx, beta, y, incy); });           \
  }                                                                                                \
  cublasStatus_t cublas##letter##ger_v2(cublasHandle_t handle, int m, int n, const Real* alpha,    \
                                        const Real* x, int incx, const Real* y, int incy, Real* a, \
                                        int lda) {                                                 \
    return call("cublas" #letter "ger", handle,                                                    \
                [&] { ger(handle, m, n, alpha, x, incx, y, incy, a, lda); });                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_ROUTINES(S, float)
DEFINE_ROUTINES(D, double)

// The mean squared error of a 2-8-1 softplus network, and its first and second derivatives.
#pragma once

#include <adjoin/lanes.h>

#include <cmath>

namespace mlp {

inline constexpr int inputs = 2;
inline constexpr int hidden = 8;

// `theta` is w1[hidden, inputs], b1[hidden], w2[hidden] and b2, which start at these places.
inline constexpr int w1_at = 0;
inline constexpr int b1_at = w1_at + hidden * inputs;
inline constexpr int w2_at = b1_at + hidden;
inline constexpr int b2_at = w2_at + hidden;
inline constexpr int parameters = b2_at + 1;

/// One lane for each parameter.
using Row = adjoin::Lanes<double, parameters>;

inline double softplus(double z) { return std::log(1 + std::exp(z)); }

// In both forms, `x` is [samples, inputs] and `y` is [samples]. `loss_hessian` returns the loss,
// adds its gradient to `d_theta`, and adds its Hessian times `directions` to `hessian`.

/// Written as plain loops.
namespace loops {
double loss(const double* x, const double* y, const double* theta, int samples);
double loss_hessian(const double* x, const double* y, const double* theta, const Row* directions,
                    double* d_theta, Row* hessian, int samples);
}  // namespace loops

/// Written as matrix products.
namespace blas {
double loss(const double* x, const double* y, const double* theta, int samples);
double loss_hessian(const double* x, const double* y, const double* theta, const Row* directions,
                    double* d_theta, Row* hessian, int samples);
}  // namespace blas

}  // namespace mlp

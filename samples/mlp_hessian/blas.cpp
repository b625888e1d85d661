#include <adjoin/adjoin.h>
#include <cblas.h>

#include <stdexcept>
#include <vector>

#include "model.h"

namespace mlp::blas {

/// A row-major view.
template <class Element>
struct Matrix {
  Element* data;
  int rows, columns;
};

/// Applies a dense layer's weights, which are [out, in], to each row of `in`.
void apply_weights(Matrix<const double> weights, Matrix<const double> in, Matrix<double> out) {
  if (in.columns != weights.columns || out.columns != weights.rows || out.rows != in.rows)
    throw std::invalid_argument("apply_weights: the dimensions do not match");
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, out.rows, out.columns, in.columns, 1.0,
              in.data, in.columns, weights.data, weights.columns, 0.0, out.data, out.columns);
}

double loss(const double* x, const double* y, const double* theta, int samples) {
  std::vector<double> units(samples * hidden), outputs(samples);
  apply_weights({theta + w1_at, hidden, inputs}, {x, samples, inputs},
                {units.data(), samples, hidden});
  for (int n = 0; n < samples; ++n)
    for (int h = 0; h < hidden; ++h)
      units[n * hidden + h] = softplus(units[n * hidden + h] + theta[b1_at + h]);
  apply_weights({theta + w2_at, 1, hidden}, {units.data(), samples, hidden},
                {outputs.data(), samples, 1});

  double total = 0;
  for (int n = 0; n < samples; ++n) {
    const double error = outputs[n] + theta[b2_at] - y[n];
    total += error * error;
  }
  return total / samples;
}

ADJOIN_GRADIENT(loss, theta)
double loss_grad(const double* x, const double* y, const double* theta, double* d_theta,
                 int samples);

ADJOIN_FORWARD(loss_grad, theta, d_theta, width = parameters)
double loss_hessian(const double* x, const double* y, const double* theta, const Row* directions,
                    double* d_theta, Row* hessian, int samples);

}  // namespace mlp::blas

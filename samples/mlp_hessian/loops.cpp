#include <adjoin/adjoin.h>

#include "model.h"

namespace mlp::loops {

double predict(const double* x, const double* theta) {
  double prediction = theta[b2_at];
  for (int h = 0; h < hidden; ++h) {
    double z = theta[b1_at + h];
    for (int i = 0; i < inputs; ++i) z += theta[w1_at + h * inputs + i] * x[i];
    prediction += theta[w2_at + h] * softplus(z);
  }
  return prediction;
}

double loss(const double* x, const double* y, const double* theta, int samples) {
  double total = 0;
  for (int n = 0; n < samples; ++n) {
    const double error = predict(x + n * inputs, theta) - y[n];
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

}  // namespace mlp::loops

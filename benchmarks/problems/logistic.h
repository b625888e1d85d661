// The mean loss of a logistic regression with a ridge penalty.
// It tests whether the gradient reads the data once, as the primal does, and caches nothing.
#pragma once

#include <vector>

namespace logistic {

/// The parameters are weights[features], then an intercept, which is not penalised.
struct Data {
  int samples, features;
  double ridge;
  std::vector<double> x;       // [samples, features]
  std::vector<double> labels;  // [samples], each 1 or -1
};

double loss(const Data& data, const double* theta);

/// Both return `loss` and add its gradient to `d_theta`.
double loss_grad(const Data& data, const double* theta, double* d_theta);
double manual_grad(const Data& data, const double* theta, double* d_theta);

}  // namespace logistic

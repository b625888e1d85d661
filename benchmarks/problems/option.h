// The Monte Carlo price of an Asian call, by its spot and its curves of volatility and interest.
// It tests whether each path is reversed as it ends, and whether worthless paths are skipped.
#pragma once

#include <cmath>
#include <vector>

namespace option {

/// The parameters are the spot, then volatilities[dates] and rates[dates].
struct Data {
  int paths, dates;
  double maturity, strike;
  std::vector<double> normals;  // [paths, dates]
};

/// The exact step of a geometric Brownian motion.
template <class T>
T advance(const T& spot, const T& volatility, const T& rate, double dt, double normal) {
  const T drift = (rate - 0.5 * volatility * volatility) * dt;
  return spot * std::exp(drift + volatility * std::sqrt(dt) * normal);
}

template <class T>
T price(const Data& data, const T* theta) {
  const int dates = data.dates;
  const T* volatilities = theta + 1;
  const T* rates = volatilities + dates;
  const double dt = data.maturity / dates;

  T payoffs = 0.0;
  for (int p = 0; p < data.paths; ++p) {
    T spot = theta[0], sum = 0.0;
    for (int t = 0; t < dates; ++t) {
      spot = advance(spot, volatilities[t], rates[t], dt, data.normals[p * dates + t]);
      sum += spot;
    }
    const T average = sum / dates;
    if (average > data.strike) payoffs += average - data.strike;
  }

  T interest = 0.0;
  for (int t = 0; t < dates; ++t) interest += rates[t] * dt;
  return std::exp(-interest) * payoffs / data.paths;
}

/// Both return `price` and add its gradient to `d_theta`.
double price_grad(const Data& data, const double* theta, double* d_theta);
double manual_grad(const Data& data, const double* theta, double* d_theta);

}  // namespace option

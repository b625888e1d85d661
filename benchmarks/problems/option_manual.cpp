// Pathwise sensitivities in one pass. A date's log-return scales every later spot, so its adjoint
// is the path's sum less the sum before that date, and needs no backward recurrence.
#include <cmath>
#include <vector>

#include "option.h"

namespace option {

double manual_grad(const Data& data, const double* theta, double* d_theta) {
  const int dates = data.dates;
  const double* volatilities = theta + 1;
  const double* rates = volatilities + dates;
  const double dt = data.maturity / dates, root_dt = std::sqrt(dt);

  std::vector<double> drifts(dates), spreads(dates);
  double interest = 0;
  for (int t = 0; t < dates; ++t) {
    drifts[t] = (rates[t] - 0.5 * volatilities[t] * volatilities[t]) * dt;
    spreads[t] = volatilities[t] * root_dt;
    interest += rates[t] * dt;
  }

  std::vector<double> growths(dates), earlier(dates), d_drifts(dates), d_spreads(dates);
  double payoffs = 0;
  for (int p = 0; p < data.paths; ++p) {
    const double* normals = &data.normals[p * dates];
    for (int t = 0; t < dates; ++t) growths[t] = std::exp(drifts[t] + spreads[t] * normals[t]);
    double spot = theta[0], sum = 0;
    for (int t = 0; t < dates; ++t) {
      earlier[t] = sum;
      spot *= growths[t];
      sum += spot;
    }
    const double payoff = sum / dates - data.strike;
    if (payoff <= 0) continue;

    payoffs += payoff;
#pragma omp simd
    for (int t = 0; t < dates; ++t) {
      const double later = sum - earlier[t];
      d_drifts[t] += later;
      d_spreads[t] += later * normals[t];
    }
  }

  const double weight = std::exp(-interest) / data.paths, value = weight * payoffs;
  const double d_sum = weight / dates;
  d_theta[0] += d_sum * d_drifts[0] / theta[0];
  for (int t = 0; t < dates; ++t) {
    d_theta[1 + t] += d_sum * (d_spreads[t] * root_dt - d_drifts[t] * volatilities[t] * dt);
    d_theta[1 + dates + t] += (d_sum * d_drifts[t] - value) * dt;
  }
  return value;
}

}  // namespace option

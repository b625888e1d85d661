// The algorithms of the standard library, and std::valarray.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <valarray>
#include <vector>

#include "harness.h"

double ordered(const double* x, int n) {
  std::vector<double> v(x, x + n);
  std::nth_element(v.begin(), v.begin() + 2, v.end());
  const double median = v[2];
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) { return x[a] > x[b]; });
  const auto [low, high] = std::minmax_element(v.begin(), v.end());
  return median * x[order[1]] + *low * *high;
}

double stable(const double* x, int n) {
  std::vector<double> v(x, x + n);
  std::stable_sort(v.begin(), v.end(), std::greater<>());
  const double top = v[0] * v[1];
  std::stable_partition(v.begin(), v.end(), [](double e) { return e < 0.6; });
  return top * v[1] + v[4] * *std::lower_bound(v.begin(), v.begin() + 3, 0.0, std::greater<>());
}

double rearranged(const double* x, int n) {
  std::vector<double> v, sums(n);
  std::copy_if(x, x + n, std::back_inserter(v), [](double e) { return e < 1; });
  std::rotate(v.begin(), v.begin() + 2, v.end());
  std::reverse(v.begin(), v.end());
  v.erase(std::remove_if(v.begin(), v.end(), [](double e) { return e < -0.6; }), v.end());
  std::partial_sum(v.begin(), v.end(), sums.begin(), std::multiplies<>());
  std::adjacent_difference(sums.begin(), sums.end(), sums.begin());
  std::fill_n(sums.begin(), 1, x[2]);
  return std::transform_reduce(v.begin(), v.end(), sums.begin(), 0.0) +
         std::reduce(v.begin(), v.end());
}

double ranges(const double* x, int n) {
  std::vector<double> v(x, x + n);
  std::ranges::transform(v, v.begin(), [](double e) { return e * e; });
  std::ranges::reverse(v);
  return std::ranges::max(v) * v[0];
}

double value_arrays(const double* x, int n) {
  const std::valarray<double> a(x, n);
  std::valarray<double> b = std::sin(a) * a + 2.0;
  b /= b.sum();
  b[std::slice(0, 2, 2)] = std::valarray<double>(a[std::slice(1, 2, 1)]);
  return (b * b.cshift(1)).sum() + b.max();
}

double passing_through(const double* x, int n) {
  std::mt19937 generator(7);
  std::normal_distribution<double> noise(0, 0.1);
  std::vector<double> v(x, x + n);
  std::shuffle(v.begin(), v.end(), generator);
  std::ostringstream log;
  double total = 0;
  for (const double e : v) {
    total = std::cos(total) + e * noise(generator);
    log << "total " << total << '\n';
  }
  const std::string text = log.str();
  return text.empty() ? 0 : total;
}

double f(const double* x, int n) {
  return ordered(x, n) + stable(x, n) + rearranged(x, n) + ranges(x, n) + value_arrays(x, n) +
         passing_through(x, n);
}

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

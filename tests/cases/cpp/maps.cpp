// Maps with several kinds of key and value, copied, returned and erased from.
#include <cmath>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "harness.h"

double named(const double* x, int) {
  std::unordered_map<std::string, double> rates = {{"birth", x[0]}, {"death", x[1]}};
  rates.emplace("drift", x[2]);
  rates.insert({"birth", 100.0});
  rates.insert_or_assign("death", rates["death"] * x[3]);
  const auto found = rates.find("drift");
  if (found != rates.end()) found->second *= rates.at("birth");
  return rates["drift"] * rates["death"] + rates["missing"] +
         static_cast<double>(rates.count("birth"));
}

std::map<int, std::vector<double>> grouped(const double* x, int n) {
  std::map<int, std::vector<double>> groups;
  for (int i = 0; i < n; ++i) groups[i % 3].push_back(x[i]);
  return groups;
}

double groups(const double* x, int n) {
  auto first = grouped(x, n);
  const auto copy = first;
  for (auto it = first.begin(); it != first.end();)
    it = it->first == 1 ? first.erase(it) : std::next(it);
  first[7].push_back(x[0]);
  double total = 0;
  for (const auto& [key, values] : first)
    total += values.front() * values.back() * copy.at(1)[key % 2];
  return total;
}

double interpolated(const double* x, int) {
  std::map<double, double> table;
  table[x[1]] = x[0];
  table[x[2]] = x[3];
  table[2] = 1;
  const auto above = table.upper_bound(x[4]);
  const auto below = std::prev(above);
  return below->second +
         (above->second - below->second) * (x[4] - below->first) / (above->first - below->first);
}

double sparse(const double* x, int n) {
  double total = 0;
  for (int round = 0; round < 2; ++round) {
    std::map<std::pair<int, int>, double> matrix;
    for (int i = 0; i < n; ++i) matrix[{i % 2, (i + round) % 3 / 2}] += x[i] * x[round];
    for (auto it = matrix.rbegin(); it != matrix.rend(); ++it) total = std::sin(total) + it->second;
  }
  return total;
}

double f(const double* x, int n) {
  return named(x, n) + groups(x, n) + interpolated(x, n) + sparse(x, n);
}

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

// Vectors that grow, shrink and are copied, of structs that hold strings.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "harness.h"

struct Species {
  std::string name;
  double amount;
  std::vector<double> rates;
};

double f(const double* x, int n) {
  std::vector<Species> all;
  for (int i = 0; i < n; ++i) all.push_back({std::string(1 + 5 * i, 'a'), x[i], {x[0], x[i]}});
  all.insert(all.begin() + 1, Species{"b", x[1] * x[2], {1, 2}});
  all.erase(all.begin() + 3);
  std::vector<Species> copy(1);
  copy = all;
  std::sort(copy.begin(), copy.end(),
            [](const auto& a, const auto& b) { return a.amount < b.amount; });
  double total = 0;
  for (const Species& s : copy)
    total = std::sin(total) +
            (s.name == "b" ? 7 : static_cast<double>(s.name.size())) * s.amount * s.rates[1] / 20;
  return total;
}

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

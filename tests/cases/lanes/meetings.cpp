// Several lanes add to one element, through indices in an array of structs.
// shows: lanes.each(
// builds: sanitized native
#include <array>
#include <cmath>
#include <vector>

#include "harness.h"

enum class Kind : char { spring, rope };

struct Link {
  std::array<short, 2> ends;
  Kind kind;
  float length;
};

double f(const double* x, int n) {
  std::vector<Link> links;
  for (int k = 0; k < 2 * n + 1; ++k)
    links.push_back({{short(k % 2), short(k * k % n)}, Kind(k % 3 == 0), 0.25F * float(k % 4)});
  std::vector<double> loads(n);
  for (const Link& link : links) {
    const double gap = x[link.ends[0]] - 0.5 * x[link.ends[1]];
    const double stretch = std::sqrt(1 + gap * gap) - link.length;
    loads[link.ends[1]] += link.kind == Kind::rope ? std::tanh(stretch) : stretch * stretch;
  }
  double total = 0;
  for (int i = 0; i < n; ++i) total += std::atan(loads[i]) * std::floor(0.7 * i + 1);
  return total;
}

const Points points = {{.x = {0.6, -0.2}},
                       {.x = {0.6, -0.8, 1.1, 0.2, -0.3, -1.2, 0.9, 0.4, 0.3, -0.1, 0.5}}};

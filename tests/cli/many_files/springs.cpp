#include "springs.h"

#include <array>
#include <cmath>
#include <stdexcept>

#include "units.h"

#define OFFSET 0.25

int destroyed = 0;
double gain = 1.25;  // No header declares these two.
double damping(double v);

// main.cpp has its own `scale`, `shape` and `Term`.
static const double scale = std::sqrt(2.0) / 3;
static double shape(double x) { return std::sin(x) * scale; }

namespace physics {
namespace {

struct Term {
  double weight;
  int order;
};
const Term terms[] = {{0.1, 1}, {scale, 2}};
constexpr std::array<float, 3> weights = {0.1F, 0.7F};
const std::vector<double> table = {0.5, -1.5, 2};

}  // namespace

Chain::Chain(const double* positions, int n) : positions_(positions, positions + n) {
  if (n < 2) throw std::invalid_argument("a chain needs two points");
}

Chain::~Chain() { ++destroyed; }

Chain::Link Chain::link(int i) const { return {positions_[i], positions_[i + 1]}; }

double Chain::energy(Law law, const double& stiffness) const {
  const Units units;
  double sum = 0;
  for (int i = 0; i + 1 < static_cast<int>(positions_.size()); ++i) {
    const Link ends = link(i);
    const double stretch = units.scaled(ends.right - ends.left) - OFFSET;
    sum += (weights[i] + table[i]) * (law == Law::Cubic ? power(stretch, 3) : shape(stretch));
  }
  log_value(sum);
  return stiffness * sum;
}

Chain& Chain::operator*=(double factor) {
  for (double& position : positions_) position *= factor;
  return *this;
}

Point rotate(Point p, double angle) {
  return {p.x * std::cos(angle) - p.y * std::sin(angle),
          p.x * std::sin(angle) + p.y * std::cos(angle)};
}

template <class T>
T power(T x, int n) {
  return n == 0 ? 1 : x * power(x, n - 1);
}
template double power(double, int);

double rounded(double x) { return std::round(x); }
double noise(double x) { return 100 * x; }
double quantized(double x) { return rounded(x) + noise(x); }

double drag(double v) {
  double sum = 0;
  for (const Term& term : terms) sum += term.weight * std::pow(v, term.order);
  return gain * sum + damping(v) + feedback(v, 2);
}

}  // namespace physics

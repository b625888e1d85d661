#pragma once

#include <vector>

namespace physics {

enum class Law { Linear, Cubic };

class Chain {
 public:
  Chain(const double* positions, int n);
  ~Chain();
  double energy(Law law, const double& stiffness = 1.5) const;
  Chain& operator*=(double factor);

 private:
  struct Link {
    double left, right;
  };
  Link link(int i) const;

  std::vector<double> positions_;
};

struct Point {
  double x, y;
};
Point rotate(Point p, double angle);

template <class T>
T power(T x, int n);

/// The caller's source has a rule for this, and says that the next is inactive.
double rounded(double x);
double noise(double x);
double quantized(double x);

double clipped(double x);  // Its own source has a rule for it.
double drag(double v);

}  // namespace physics

void log_value(double value);
double feedback(double x, int depth);
extern int destroyed;

// A base class, or a first member, leads back to the rest of its object.
#include <cstring>

#include "harness.h"

template <class Derived>
struct Scalable {
  void scale(double by) { static_cast<Derived*>(this)->value *= by; }
};

struct Label {
  int id = 7;
  double offset = 0.5;
};

struct Weight : Label, Scalable<Weight> {
  double value = 2;
};

__attribute__((noinline)) double value_of(const Label& label) {
  return static_cast<const Weight&>(label).value + label.offset;
}

struct Halves {
  double first[2], second[2];
};

double f(const double* x, int) {
  Weight weight;
  weight.scale(x[0] * x[1]);
  Halves halves = {{x[0], x[1]}, {x[1], x[0]}};
  const double before = halves.second[0] * halves.first[0];
  std::memset(static_cast<void*>(&halves), 0, sizeof halves);
  return value_of(weight) * x[1] + before + halves.second[1];
}

const Points points = {{.x = {0.6, -0.8}}};

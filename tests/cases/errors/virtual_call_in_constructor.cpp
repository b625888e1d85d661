// A constructor reaches an overridden function through another one.
#include <adjoin/adjoin.h>

struct Base {
  explicit Base(double x) : value(twice(x)) {}  // error: constructor
  virtual double once(double x) const { return x; }
  double twice(double x) const { return 2 * once(x); }
  double value;
};
struct Derived : Base {
  explicit Derived(double x) : Base(x) {}
  double once(double x) const override { return x * x; }
};

double f(double x) { return Derived(x).value; }

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

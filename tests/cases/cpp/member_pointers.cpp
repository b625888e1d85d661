// Pointers to members, and unions that give one number several names.
#include <cmath>
#include <functional>

#include "harness.h"

class Oven {
 public:
  using Law = double (Oven::*)(double) const;
  explicit Oven(double rate) : rate_(rate) {}
  double heat(double t) const { return rate_ * t; }
  static Law law(bool is_on) { return is_on ? &Oven::heat : &Oven::cool; }

 private:
  double cool(double t) const { return std::exp(-rate_ * t); }
  double rate_;
};

double laws(const double* x, int n) {
  const Oven oven(x[0]);
  double total = std::mem_fn(&Oven::heat)(oven, x[1]);
  for (int i = 1; i < n; ++i) total += (oven.*Oven::law(x[i] > 0))(x[i] * total);
  return total + (oven.*Oven::law(false))(0.5);
}

struct Box {
  double width, height;
  int count;
};

double sides(const double* x, int n) {
  Box box{x[0], x[1], 2};
  for (int i = 2; i < n; ++i) box.*(x[i] > 0 ? &Box::width : &Box::height) *= x[i];
  return box.width * std::invoke(&Box::height, box);
}

struct Vector {
  __extension__ union {
    struct {
      double x, y, z;
    };
    double v[3];
  };
};
struct Colour {
  Colour(double red, double green) : r(red), t(green) {}
  union {
    double s, r;
  };
  union {
    double t, g;
  };
};

double names(const double* x, int) {
  Vector a = {{{x[0], x[1], x[2]}}};
  const Vector b = a;
  for (int i = 0; i < 3; ++i) a.v[i] *= b.v[(i + 1) % 3];
  const Colour colour(a.x, a.z);
  return colour.s * colour.g + a.y;
}

double f(const double* x, int n) { return laws(x, n) + sides(x, n) + names(x, n); }

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

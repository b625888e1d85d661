// The shadow of a vector that grows arrives in its exit shape and leaves in its entry shape.
#include <adjoin/adjoin.h>

#include <vector>

#include "check.h"

using Vector = std::vector<double>;

void extend(Vector& v, int more) {
  for (int i = 0; i < more; ++i) v.push_back(v.back() * v.front());
}

ADJOIN_REVERSE(extend, v)
void extend_reverse(Vector& v, Vector& dv, int more);

ADJOIN_FORWARD(extend, v)
void extend_forward(Vector& v, Vector& tv, int more);

Vector squares(const Vector& x) {
  Vector y;
  for (const double each : x) y.push_back(each * each);
  return y;
}

ADJOIN_REVERSE(squares, x, return)
Vector squares_reverse(const Vector& x, Vector& dx, const Vector& seed);

ADJOIN_FORWARD(squares, x, return)
Vector squares_forward(const Vector& x, const Vector& tx, Vector& ty);

int main() {
  Vector v = {2, 3}, dv = {1, 10, 100, 1000};  // v becomes a, b, a b, a a b
  extend_reverse(v, dv, 2);
  CHECK((v == Vector{2, 3, 6, 12}));
  CHECK((dv == Vector{1 + 300 + 12000, 10 + 200 + 4000}));

  Vector w = {2, 3}, tw = {1, 0};
  extend_forward(w, tw, 2);
  CHECK((tw == Vector{1, 0, 3, 12}));

  Vector dx = {1, 1}, ty;
  CHECK((squares_reverse({2, 3}, dx, {1, 10}) == Vector{4, 9}));
  CHECK((dx == Vector{5, 61}));
  squares_forward({2, 3}, {1, 10}, ty);
  CHECK((ty == Vector{4, 60}));

  bool caught = false;
  try {
    Vector too_short = {0};
    squares_reverse({2, 3}, too_short, {1, 10});
  } catch (const adjoin::Error&) {
    caught = true;
  }
  CHECK(caught);
  return check::status();
}

// A virtual function reads an active member of the derived class.
#include <adjoin/adjoin.h>

struct Shape {
  virtual double area() const = 0;
};

struct Square : Shape {
  double side;
  double area() const override { return side * side; }
};

double g(Square& square) {
  const Shape& shape = square;
  return shape.area();  // error: virtual
}

ADJOIN_GRADIENT(g, square)
double g_gradient(Square& square, Square& dsquare);

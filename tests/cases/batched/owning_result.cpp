// Each lane of a result that owns memory gets an array of its own.
#include <adjoin/adjoin.h>

#include "check.h"

struct Buffer {
  double* data;
};

Buffer squares(double x) { return {new double[2]{x, x * x}}; }

ADJOIN_FORWARD(squares, x, return, width = 2)
Buffer squares_forward(double x, adjoin::Lanes<double, 2> tx, adjoin::Lanes<Buffer, 2>& t);

int main() {
  adjoin::Lanes<Buffer, 2> t{};
  const Buffer result = squares_forward(3, {{1, 2}}, t);
  for (int k = 0; k < 2; ++k) {
    CHECK_NEAR(t[k].data[1], 6 * (k + 1));
    delete[] t[k].data;
  }
  delete[] result.data;
  return check::status();
}

// A vector can grow only if its elements may be moved as bytes.
#include <adjoin/adjoin.h>

#include <vector>

int copies = 0;
struct Counted {
  explicit Counted(double value) : value(value) {}
  Counted(const Counted& other) : value(other.value) { ++copies; }
  double value;
};

double f(double x) {
  std::vector<Counted> all;  // error: vector
  all.emplace_back(x);       // error: emplace_back
  return all[0].value;
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);

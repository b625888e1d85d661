// One pointer steps through an array's lanes or through those of a struct's member.
#include <adjoin/adjoin.h>

struct Model {
  double weights[4];
};

double f(const Model& m, const double* x, int i) {
  const double* chosen = i > 1 ? x : m.weights;  // error: width
  return chosen[i];
}

using Lanes = adjoin::Lanes<double, 2>;

ADJOIN_REVERSE(f, m, x, return, width = 2)
void f_reverse(const Model& m, adjoin::Lanes<Model, 2>& dm, const double* x, Lanes* dx, int i,
               Lanes seed);

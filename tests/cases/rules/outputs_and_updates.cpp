// Which value of a writable argument a reverse rule sees, however the rule is written.
#include <cmath>
#include <span>
#include <vector>

#include "harness.h"

void square_all(std::vector<double>& u) {
  for (double& e : u) e *= e;
}

ADJOIN_REVERSE_RULE(square_all, u)
void square_all_adjoint(std::vector<double>& u, std::vector<double>& du) {
  std::size_t i = 0;
  for (double& d : du) d *= 2 * u[i++];
}

struct Growth {
  double rate, size;
};

void grow(Growth& g) { g.size = std::exp(g.rate); }

ADJOIN_REVERSE_RULE(grow, g)
void grow_adjoint(Growth& g, Growth& dg) {
  dg.rate += dg.size * g.size;
  dg.size = 0;
}

// The function reads its output back, and the rule computes in its shadow.
void normalize(const double* x, double* y, int n) {
  double total = 0;
  for (int i = 0; i < n; ++i) total += (y[i] = x[i]);
  for (int i = 0; i < n; ++i) y[i] /= total;
}

ADJOIN_REVERSE_RULE(normalize, x[n], y[n])
void normalize_adjoint(const double* x, double* dx, double* y, double* dy, int n) {
  double total = 0, mean = 0;
  for (int i = 0; i < n; ++i) total += x[i], mean += dy[i] * y[i];
  for (int i = 0; i < n; ++i) dy[i] -= mean;
  for (int i = 0; i < n; ++i) dx[i] += dy[i] / total, dy[i] = 0;
}

// Half of it is overwritten and half updated, so only the annotation can tell.
void reset_and_square(double* u) {
  u[0] = 1;
  u[1] *= u[1];
}

ADJOIN_REVERSE_RULE(reset_and_square, in_out(u[2]))
void reset_and_square_adjoint(double* u, double* du) {
  du[1] *= 2 * u[1];
  du[0] = 0;
}

void scale(std::span<const double> x, const double* by, double* optional) {
  if (optional) *optional = x[0] * x[1] * by[1];
}

ADJOIN_REVERSE_RULE(scale, x, optional[1], constant(by[2]))
void scale_adjoint(std::span<const double> x, std::span<double> dx, const double* by,
                   double* optional, double* d_optional) {
  if (!optional) return;
  dx[0] += *d_optional * x[1] * by[1];
  dx[1] += *d_optional * x[0] * by[1];
  *d_optional = 0;
}

double f(const double* x, int n) {
  std::vector<double> u(x, x + n), y(n);
  double s = 0, by[] = {0, 0, 1};
  for (int pass = 0; pass < 2; ++pass) {
    square_all(u);
    normalize(u.data(), y.data(), n);
    Growth g{y[0], 5};
    grow(g);
    reset_and_square(y.data() + 1);
    double extra = 0;
    by[2] += 1;
    scale(u, by + 1, pass == 1 ? &extra : nullptr);
    s += g.size * y[2] + extra;
    u[0] = y[0] + x[1];
  }
  return s;
}

const Points points = {{.x = {0.7, -0.4, 0.9}}};

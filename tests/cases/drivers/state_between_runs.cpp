// A driver that runs its primal several times starts each run from the same state.
#include <adjoin/adjoin.h>

#include <vector>

#include "check.h"

unsigned noise = 0;

void step(double* u, int n, double& time) {
  time += 1;
  ++noise;
  for (int i = 0; i < n; ++i) u[i] *= u[i] * time * noise;
}

ADJOIN_JACOBIAN(step, u[n], u[n])
void step_jacobian(double* u, int n, double& time, double* jacobian);

double consume(std::vector<double>& v, double scale, double* work) {
  double s = 0;
  for (int i = 0; !v.empty(); ++i, v.pop_back()) {
    work[i] = v.back() * v.back();
    s += scale * work[i];
  }
  return s;
}

ADJOIN_HESSIAN(consume, scale, v, scratch(work[v.size()]))
double consume_hessian(std::vector<double>& v, double scale, double* work, double* hessian);

int main() {
  const int n = 19;
  std::vector<double> u(n, 3), jacobian(n * n);
  double time = 1;
  step_jacobian(u.data(), n, time, jacobian.data());
  CHECK(time == 2 && noise == 1 && u[0] == 18 && u[n - 1] == 18);
  for (int i = 0; i < n * n; ++i) CHECK_NEAR(jacobian[i], i % (n + 1) == 0 ? 12 : 0);

  std::vector<double> v(n - 1, 3), work(n), hessian(n * n);
  CHECK_NEAR(consume_hessian(v, 0.5, work.data(), hessian.data()), 4.5 * (n - 1));
  CHECK(v.empty());
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      CHECK_NEAR(hessian[i * n + j], i == j ? (i == 0 ? 0 : 1) : i * j == 0 ? 6 : 0);
  return check::status();
}

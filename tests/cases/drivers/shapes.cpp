// Drivers over scalars, structs, arrays and vectors, with results of each kind.
#include <adjoin/adjoin.h>

#include <array>
#include <vector>

#include "check.h"

struct Spring {
  int id;
  double k;
  std::array<double, 2> ends;
};

std::vector<double> forces(const Spring& s, double load, int copies) {
  std::vector<double> out;
  for (int i = 0; i < copies; ++i) out.push_back(s.k * (s.ends[1] - s.ends[0]) + i * load);
  return out;
}

ADJOIN_JACOBIAN(forces, load, s, return)
std::vector<double> forces_jacobian(const Spring& s, double load, int copies, double* jacobian);

float norm(const std::vector<float>& v) {
  float s = 0;
  for (float e : v) s += e * e;
  return s;
}

ADJOIN_JACOBIAN(norm, v, return)
float norm_jacobian(const std::vector<float>& v, float* jacobian);

void ends(const std::vector<double>& x, std::vector<double>& y) {
  y = {x.front(), x[1] * x.back()};
}

ADJOIN_JACOBIAN(ends, x, y, width = 3)
void ends_jacobian(const std::vector<double>& x, std::vector<double>& y, double* jacobian);

Spring stretched(Spring s, double by) {
  s.ends[1] *= by;
  return s;
}

ADJOIN_MAP(stretched, by, return)
void stretched_map(int count, Spring s, const double* by, Spring* result);

int main() {
  const Spring s{7, 2, {1, 4}};
  double jacobian[40];
  CHECK(forces_jacobian(s, 5, 3, jacobian) == forces(s, 5, 3));
  for (int i = 0; i < 3; ++i) {
    const double row[] = {1.0 * i, 3, -2, 2};
    for (int j = 0; j < 4; ++j) CHECK_NEAR(jacobian[4 * i + j], row[j]);
  }

  float gradient[11];
  CHECK_NEAR(norm_jacobian(std::vector<float>(11, 2), gradient), 44);
  for (float slope : gradient) CHECK_NEAR(slope, 4);
  CHECK_NEAR(norm_jacobian({}, nullptr), 0);

  for (int n : {3, 20}) {
    std::vector<double> x(n, 2), y;
    x.back() = 5;
    ends_jacobian(x, y, jacobian);
    CHECK(y == std::vector<double>({2, 10}));
    for (int j = 0; j < n; ++j) {
      CHECK_NEAR(jacobian[j], j == 0);
      CHECK_NEAR(jacobian[n + j], j == 1 ? 5 : j == n - 1 ? 2 : 0);
    }
  }

  const double by[] = {2, 3};
  Spring results[2];
  stretched_map(2, s, by, results);
  CHECK(results[0].ends[1] == 8 && results[1].ends[1] == 12 && results[1].id == 7);
  return check::status();
}

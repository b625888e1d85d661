// Vectors, views, arrays of structs, results of class type and mixed precision, at an odd width.
#include <adjoin/adjoin.h>

#include <span>
#include <vector>

#include "check.h"

constexpr int width = 33;
template <class T>
using Lanes = adjoin::Lanes<T, width>;

struct Point {
  float x, y;
};

std::vector<double> areas(const Point* points, int n, std::span<const double> scale,
                          const std::vector<std::vector<double>>& table) {
  double large[5000] = {};  // Its lanes would not fit on a small stack.
  std::vector<double> out;
  for (int i = 0; i < n; ++i) {
    large[i * 1000] = points[i].x * points[i].y;
    out.push_back(large[i * 1000] * scale[i] + table[i][0]);
  }
  return out;
}

ADJOIN_FORWARD(areas, points, scale, table, return, width = width)
std::vector<double> areas_forward(const Point* points, const Lanes<Point>* t_points, int n,
                                  std::span<const double> scale,
                                  std::span<const Lanes<double>> t_scale,
                                  const std::vector<std::vector<double>>& table,
                                  const std::vector<std::vector<Lanes<double>>>& t_table,
                                  std::vector<Lanes<double>>& t);

ADJOIN_REVERSE(areas, points, scale, table, return, width = width)
void areas_reverse(const Point* points, Lanes<Point>* d_points, int n,
                   std::span<const double> scale, std::span<Lanes<double>> d_scale,
                   const std::vector<std::vector<double>>& table,
                   std::vector<std::vector<Lanes<double>>>& d_table,
                   const std::vector<Lanes<double>>& seed);

int main() {
  const Point points[] = {{1, 2}, {3, 4}};
  const double scale[] = {0.5, 2};
  const std::vector<std::vector<double>> table = {{1}, {2}};
  Lanes<Point> d_points[2] = {};
  Lanes<double> d_scale[2] = {};
  std::vector<std::vector<Lanes<double>>> d_table(2, std::vector<Lanes<double>>(1));
  std::vector<Lanes<double>> seed(2), t;
  for (int k = 0; k < width; ++k) seed[1][k] = k;

  areas_reverse(points, d_points, 2, scale, d_scale, table, d_table, seed);
  const std::vector<double> out =
      areas_forward(points, d_points, 2, scale, d_scale, table, d_table, t);
  CHECK(out.size() == 2 && t.size() == 2);
  CHECK_NEAR(out[1], 26);
  for (int k = 0; k < width; ++k) {
    CHECK_NEAR(d_points[1][k].x, 8 * k);
    CHECK_NEAR(d_points[1][k].y, 6 * k);
    CHECK_NEAR(d_scale[1][k], 12 * k);
    CHECK_NEAR(d_table[1][0][k], k);
    CHECK_NEAR(t[0][k], 0);
    CHECK_NEAR(t[1][k], (64 + 36 + 144 + 1) * k);
  }
  return check::status();
}

// A matrix class that asserts, and throws with its private members, among random draws and lookups.
#include <cassert>
#include <map>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness.h"

class Matrix {
 public:
  Matrix(int rows, int columns) : rows_(rows), columns_(columns), data_(rows * columns) {}

  double& operator()(int i, int j) {
    assert(i < rows_);
    return data_[i * columns_ + j];
  }
  double operator()(int i, int j) const { return data_[i * columns_ + j]; }

  friend Matrix operator*(const Matrix& a, const Matrix& b) {
    if (a.columns_ != b.rows_) throw std::invalid_argument("width " + std::to_string(a.columns_));
    Matrix product(a.rows_, b.columns_);
    for (int i = 0; i < a.rows_; ++i)
      for (int j = 0; j < b.columns_; ++j)
        for (int k = 0; k < a.columns_; ++k) product(i, j) += a(i, k) * b(k, j);
    return product;
  }

 private:
  int rows_, columns_;
  std::vector<double> data_;
};

double f(const double* x, int n) {
  std::mt19937 generator(3);
  std::normal_distribution<double> noise(0, 0.1);
  std::map<std::string, int> settings;
  settings["steps"] = 3;
  Matrix a(n / 2, 2);
  for (int i = 0; i < n; ++i) a(i / 2, i % 2) = x[i] + noise(generator);
  Matrix power = a;
  for (int step = 0; step < settings["steps"]; ++step) power = power * a;
  return power(0, 1);
}

const Points points = {{.x = {0.6, -0.8, 1.1, 0.4}}};

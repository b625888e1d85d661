// The functions of pointers.h, written through std::vector and small classes.
#pragma once

#include <cstddef>
#include <vector>

namespace objects {

using Vector = std::vector<double>;

class Matrix {
 public:
  Matrix(int rows, int columns) : rows_(rows), columns_(columns), elements_(rows * columns) {}

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  double& operator()(int i, int j) { return elements_[i * columns_ + j]; }
  double operator()(int i, int j) const { return elements_[i * columns_ + j]; }
  Vector& elements() { return elements_; }
  const Vector& elements() const { return elements_; }

 private:
  int rows_, columns_;
  Vector elements_;
};

struct Layer {
  Matrix weights;
  Vector bias;

  Vector operator()(const Vector& in) const;
};

struct Network {
  Layer hidden, output;
};

struct Sample {
  Vector x, y;
};

double network_grad(const Network& net, Network& d_net, const std::vector<Sample>& samples);

struct Vec3 {
  double x = 0, y = 0, z = 0;
};

struct Spring {
  int a, b;
  double length;
};

double springs_grad(const std::vector<Vec3>& start, std::vector<Vec3>& d_start,
                    const std::vector<Spring>& springs, int steps);

double plate_grad(const Matrix& conductivity, Matrix& d_conductivity, const Matrix& start,
                  int steps);

}  // namespace objects

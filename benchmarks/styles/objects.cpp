#include "objects.h"

#include <adjoin/adjoin.h>

#include <cmath>
#include <numeric>

namespace objects {

// Each layer returns a new vector.

Vector Layer::operator()(const Vector& in) const {
  Vector out = bias;
  for (int i = 0; i < weights.rows(); ++i)
    for (int j = 0; j < weights.columns(); ++j) out[i] += weights(i, j) * in[j];
  return out;
}

double squared_distance(const Vector& a, const Vector& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

double network(const Network& net, const std::vector<Sample>& samples) {
  double total = 0;
  for (const Sample& sample : samples) {
    Vector units = net.hidden(sample.x);
    for (double& unit : units) unit = std::tanh(unit);
    total += squared_distance(net.output(units), sample.y);
  }
  return total;
}

ADJOIN_GRADIENT(network, net)
double network_grad(const Network& net, Network& d_net, const std::vector<Sample>& samples);

// Arithmetic goes through operators on a small struct.

Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
Vec3 operator*(double scale, const Vec3& a) { return {scale * a.x, scale * a.y, scale * a.z}; }
Vec3& operator+=(Vec3& a, const Vec3& b) { return a = a + b; }
Vec3& operator-=(Vec3& a, const Vec3& b) { return a = a - b; }
double dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

class Masses {
 public:
  explicit Masses(const std::vector<Vec3>& start) : position_(start), velocity_(start.size()) {}

  void step(const std::vector<Spring>& springs, double dt) {
    for (const Spring& spring : springs) {
      const Vec3 along = position_[spring.b] - position_[spring.a];
      const Vec3 impulse = dt * (1 - spring.length / std::sqrt(dot(along, along))) * along;
      velocity_[spring.a] += impulse;
      velocity_[spring.b] -= impulse;
    }
    for (std::size_t i = 0; i < position_.size(); ++i) position_[i] += dt * velocity_[i];
  }

  double kinetic_energy() const {
    double energy = 0;
    for (const Vec3& v : velocity_) energy += 0.5 * dot(v, v);
    return energy;
  }

 private:
  std::vector<Vec3> position_, velocity_;
};

double springs(const std::vector<Vec3>& start, const std::vector<Spring>& springs, int steps) {
  Masses masses(start);
  for (int step = 0; step < steps; ++step) masses.step(springs, 0.05);
  return masses.kinetic_energy();
}

ADJOIN_GRADIENT(springs, start)
double springs_grad(const std::vector<Vec3>& start, std::vector<Vec3>& d_start,
                    const std::vector<Spring>& springs, int steps);

// Each grid has its own extents, and each step makes a temporary one.

Matrix laplacian(const Matrix& u) {
  Matrix result(u.rows(), u.columns());
  for (int i = 1; i < u.rows() - 1; ++i)
    for (int j = 1; j < u.columns() - 1; ++j)
      result(i, j) = u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4 * u(i, j);
  return result;
}

double plate(const Matrix& conductivity, const Matrix& start, int steps) {
  Matrix u = start;
  for (int step = 0; step < steps; ++step) {
    const Matrix flow = laplacian(u);
    for (int i = 1; i < u.rows() - 1; ++i)
      for (int j = 1; j < u.columns() - 1; ++j) u(i, j) += conductivity(i, j) * flow(i, j);
  }
  return std::inner_product(u.elements().begin(), u.elements().end(), u.elements().begin(), 0.0);
}

ADJOIN_GRADIENT(plate, conductivity)
double plate_grad(const Matrix& conductivity, Matrix& d_conductivity, const Matrix& start,
                  int steps);

}  // namespace objects

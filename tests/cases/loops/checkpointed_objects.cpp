// The objects that a checkpointed loop uses outlast its replays, and still end once.
// builds: sanitized unoptimized
#include <adjoin/adjoin.h>

#include <cmath>
#include <memory>
#include <vector>

#include "check.h"

int ended = 0;

struct Force {
  virtual ~Force() { ++ended; }
  virtual double at(double position) const = 0;
};
struct Spring : Force {
  explicit Spring(double k) : k(k), harmonics(2, k * k) {}
  double at(double position) const override {
    return -k * std::sin(position) - harmonics[1] * std::sin(2 * position);
  }
  double k;
  std::vector<double> harmonics;
};

double swing(double k) {
  std::vector<std::unique_ptr<Force>> forces;
  for (int i = 1; i <= 2; ++i) forces.push_back(std::make_unique<Spring>(i * k));
  double position = 1, speed = 0;
  ADJOIN_CHECKPOINT(3)
  for (int step = 0; step < 20; ++step) {
    for (const auto& force : forces) speed += 0.1 * force->at(position);
    position += 0.1 * speed;
  }
  return position;
}
ADJOIN_GRADIENT(swing, k)
double swing_grad(double k, double& dk);

int main() {
  double dk = 0;
  const double position = swing_grad(0.5, dk);
  CHECK(ended == 2);
  CHECK_NEAR(position, swing(0.5));
  CHECK_WITHIN(dk, (swing(0.5 + 1e-6) - swing(0.5 - 1e-6)) / 2e-6, 1e-7);
  return check::status();
}

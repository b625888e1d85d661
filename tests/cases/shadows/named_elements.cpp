// The elements of a vector own strings, and the primal works on their numbers.
#include <adjoin/adjoin.h>

#include <string>
#include <vector>

#include "check.h"

struct Body {
  std::string name;
  double mass, speed;
};

struct System {
  std::vector<Body> bodies;
};

double brake(System& system, double by, std::string& log) {
  std::vector<Body> spare(2);
  spare.push_back({"a name too long to be stored inline", 3, 0});
  double energy = spare.back().mass;
  for (Body& body : system.bodies) {
    body.speed *= by;
    energy += body.mass * body.speed * body.speed;
    log += body.name;
  }
  return energy;
}

ADJOIN_GRADIENT(brake, system, by)
double brake_gradient(System& system, System& dsystem, double by, double& dby, std::string& log);

int main() {
  System system{{{"a", 2, 4}, {"b", 1, 6}}}, dsystem{{{"", 0, 0}, {"", 0, 0}}};
  double dby = 0;
  std::string log;
  CHECK_NEAR(brake_gradient(system, dsystem, 0.5, dby, log), 3 + 8 + 9);
  CHECK(log == "ab");
  CHECK_NEAR(dby, 32 + 36);
  CHECK_NEAR(dsystem.bodies[0].mass, 4);
  CHECK_NEAR(dsystem.bodies[1].speed, 3);
  return check::status();
}

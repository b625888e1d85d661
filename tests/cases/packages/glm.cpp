// GLM's transforms, as Debian ships them.
// builds: sanitized
#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "harness.h"

double camera(const double* x, int) {
  const glm::dvec3 eye(x[0], x[1], 3 + x[2]);
  const glm::dmat4 view = glm::lookAt(eye, glm::dvec3(0), glm::dvec3(0, 1, 0));
  const glm::dmat4 lens = glm::perspective(x[3], 1.5, 0.1, 10.0);
  glm::dmat4 model = glm::translate(glm::dmat4(1), glm::dvec3(x[4], 0.2, 0));
  model = glm::scale(glm::rotate(model, x[5], glm::dvec3(1, x[0], 0)), glm::dvec3(x[2]));
  const glm::dvec3 pixel =
      glm::project(glm::dvec3(0.3, 0.1, x[1]), view * model, lens, glm::dvec4(0, 0, 4, 3));
  return pixel.x * pixel.y + glm::determinant(model) + glm::inverse(view)[2][1];
}

double rotations(const double* x, int) {
  const glm::dquat a = glm::angleAxis(x[0], glm::normalize(glm::make_vec3(x + 1)));
  const glm::dquat b(glm::dvec3(x[3], x[4], x[5]));
  const glm::dquat between = glm::quat_cast(glm::mat3_cast(glm::slerp(a, b, x[4])));
  const glm::dvec3 turned = between * glm::dvec3(1, x[2], 0);
  return glm::length(glm::cross(turned, glm::eulerAngles(between)));
}

double shading(const double* x, int) {
  const glm::dvec3 normal = glm::normalize(glm::dvec3(x[0], x[1], 1));
  const glm::dvec3 ray = glm::normalize(glm::dvec3(x[2], x[3], -2));
  const glm::dvec3 light = glm::mix(glm::reflect(ray, normal), glm::refract(ray, normal, x[4]),
                                    glm::smoothstep(0.0, 1.0, x[0]));
  return glm::dot(glm::clamp(glm::sin(light), -0.9, 0.9), glm::pow(glm::abs(ray), glm::dvec3(1.5)));
}

double f(const double* x, int n) { return camera(x, n) + rotations(x, n) + shading(x, n); }

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

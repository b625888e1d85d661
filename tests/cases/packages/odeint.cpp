// Boost.Odeint's steppers, as Debian ships them.
// builds: sanitized
#include <array>
#include <boost/numeric/odeint/algebra/array_algebra.hpp>
#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/integrate/integrate_const.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>
#include <boost/numeric/odeint/stepper/velocity_verlet.hpp>
#include <cmath>
#include <vector>

#include "harness.h"

namespace odeint = boost::numeric::odeint;

struct Lorenz {
  using State = std::array<double, 3>;
  void operator()(const State& u, State& rate, double /*t*/) const {
    rate = {sigma * (u[1] - u[0]), u[0] * (rho - u[2]) - u[1], u[0] * u[1] - beta * u[2]};
  }
  double sigma, rho, beta;
};

double classic(const double* x, int) {
  Lorenz::State u = {x[0], x[1], x[2]};
  odeint::runge_kutta4<Lorenz::State> stepper;
  for (int i = 0; i < 10; ++i) stepper.do_step(Lorenz{x[3], x[4], x[5]}, u, 0.05 * i, 0.05);
  return u[0] * u[1] + u[2];
}

double observed(const double* x, int) {
  using State = std::vector<double>;
  State u(x, x + 2);
  double total = 0;
  odeint::integrate_const(
      odeint::runge_kutta_dopri5<State>(),
      [&](const State& v, State& rate, double t) {
        rate[0] = v[1];
        rate[1] = -x[2] * std::sin(v[0]) + x[3] * std::cos(t);
      },
      u, 0.0, 1.0, 0.125, [&](const State& v, double t) { total += t * v[0] * v[0]; });
  return total;
}

double adaptive(const double* x, int) {
  Lorenz::State u = {x[0], x[1], x[2]};
  odeint::integrate_adaptive(
      odeint::make_controlled<odeint::runge_kutta_dopri5<Lorenz::State>>(1e-14, 1e-14),
      Lorenz{x[3], x[4], x[5]}, u, 0.0, 0.5, 0.01);
  return u[0] * u[2];
}

double f(const double* x, int n) { return classic(x, n) + observed(x, n) + adaptive(x, n); }

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};

#include "model.h"

#include <adjoin/adjoin.h>

#include <cmath>
#include <vector>

namespace ocean {

using Field = std::vector<double>;

// The current u fills the interior of the volume v, which has a halo around it.
constexpr int depth = 16;
constexpr int halo = 7;
constexpr int v_side = 78;
constexpr int v_depth = 31;
constexpr int forced_level = 8;

constexpr int u_at(int i, int j, int k) { return (i * side + j) * depth + k; }
constexpr int v_at(int i, int j, int k) { return (i * v_side + j) * v_depth + k; }

void blow(const double* wind, Field& v) {
  for (int i = 0; i < side; ++i)
    for (int j = 0; j < side; ++j) v[v_at(halo + i, halo + j, 14)] = wind[i * side + j];
}

/// Adds u into v, then reads it back from one cell along the diagonal.
void advect(Field& u, Field& v) {
  for (int i = 0; i < side; ++i)
    for (int j = 0; j < side; ++j)
      for (int k = 0; k < depth; ++k) v[v_at(halo + i, halo + j, halo + k)] += u[u_at(i, j, k)];

  for (int i = 0; i < side; ++i)
    for (int j = 0; j < side; ++j)
      for (int k = 0; k < depth; ++k)
        u[u_at(i, j, k)] = v[v_at(halo + i + 1, halo + j - 1, halo + k)];

  for (int i = 0; i < side; ++i)
    for (int j = 0; j < side; ++j) u[u_at(i, j, 1)] = u[u_at(i, j, 7)];
}

/// Slows u, more so at depth, and returns the energy left in it.
double drag(Field& u) {
  double energy = 0;
  for (int i = 0; i < side; ++i)
    for (int j = 0; j < side; ++j)
      for (int k = 0; k < depth; ++k) {
        double& speed = u[u_at(i, j, k)];
        speed = 0.5 * speed / (1 + (k + 1) / 8.0 * std::abs(speed));
        energy += speed * speed;
      }
  return energy;
}

void force(const double* wind, double gust, Field& v) {
  for (int i = 0; i < side; ++i)
    for (int j = 0; j < side; ++j) {
      double& forced = v[v_at(halo + i, halo + j, forced_level)];
      forced = 0.5 * forced + gust * wind[i * side + j];
    }
}

/// Spreads the forced level through each column.
void mix(Field& v) {
  for (int i = 0; i < side; ++i)
    for (int j = 0; j < side; ++j) {
      const double forced = v[v_at(halo + i, halo + j, forced_level)];
      for (int k = 0; k < depth; ++k) v[v_at(halo + i, halo + j, halo + k)] = forced;
    }
}

double linear(const double* wind, int steps) {
  Field u(side * side * depth), v(v_side * v_side * v_depth);
  blow(wind, v);
  for (int t = 0; t < steps; ++t) {
    advect(u, v);
    mix(v);
  }
  double total = 0;
  for (int i = 0; i < side * side * depth; ++i) total += u[i];
  return total;
}

/// Returns the energy of this step.
double advance(const double* wind, int t, Field& u, Field& v) {
  advect(u, v);
  const double energy = drag(u);
  force(wind, std::cos(0.1 * t), v);
  mix(v);
  return energy;
}

double nonlinear(const double* wind, int steps) {
  Field u(side * side * depth), v(v_side * v_side * v_depth);
  blow(wind, v);
  double energy = 0;
  for (int t = 0; t < steps; ++t) energy += advance(wind, t, u, v);
  return energy / steps;
}

double checkpointed(const double* wind, int steps, [[maybe_unused]] int states) {
  Field u(side * side * depth), v(v_side * v_side * v_depth);
  blow(wind, v);
  double energy = 0;
  ADJOIN_CHECKPOINT(states)
  for (int t = 0; t < steps; ++t) energy += advance(wind, t, u, v);
  return energy / steps;
}

// Linear code needs no cache: its backward sweep reads no value of the forward one.
ADJOIN_GRADIENT(linear, wind)
double linear_grad(const double* wind, double* d_wind, int steps);

// The slope of the drag depends on u, so this keeps u from every step.
ADJOIN_GRADIENT(nonlinear, wind)
double nonlinear_grad(const double* wind, double* d_wind, int steps);

// This keeps u and v from a few steps, and computes the others again.
ADJOIN_GRADIENT(checkpointed, wind)
double checkpointed_grad(const double* wind, double* d_wind, int steps, int states);

}  // namespace ocean

#include "model.h"

#include <adjoin/adjoin.h>

#include <cmath>
#include <vector>

namespace ocean {

using Field = std::vector<double>;

// The current u fills the interior of the volume v. That has a halo around each row, and one more
// row, which belongs to the next strip.
constexpr int depth = 16;
constexpr int halo = 7;
constexpr int v_side = 78;
constexpr int v_depth = 31;
constexpr int forced_level = 8;
constexpr int row_size = side * depth;

constexpr int u_at(int i, int j, int k) { return (i * side + j) * depth + k; }
constexpr int v_at(int i, int j, int k) { return (i * v_side + j) * v_depth + k; }

void blow(const double* wind, Field& v, int rows) {
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < side; ++j) v[v_at(i, halo + j, 14)] = wind[i * side + j];
}

/// Hands the first row of v to the previous strip, and gets the extra row from the next.
void exchange_halo(Field& v, const Strip& strip) {
  double first[row_size];
  double extra[row_size] = {};  // Beyond the last strip, the water is still.
  MPI_Request requests[2];
  MPI_Irecv(extra, row_size, MPI_DOUBLE, strip.next, 0, strip.comm, &requests[0]);
  for (int j = 0; j < side; ++j)
    for (int k = 0; k < depth; ++k) first[u_at(0, j, k)] = v[v_at(0, halo + j, halo + k)];
  MPI_Isend(first, row_size, MPI_DOUBLE, strip.previous, 0, strip.comm, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  for (int j = 0; j < side; ++j)
    for (int k = 0; k < depth; ++k) v[v_at(strip.rows, halo + j, halo + k)] = extra[u_at(0, j, k)];
}

/// Adds u into v, then reads it back from one cell along the diagonal.
void advect(Field& u, Field& v, const Strip& strip) {
  for (int i = 0; i < strip.rows; ++i)
    for (int j = 0; j < side; ++j)
      for (int k = 0; k < depth; ++k) v[v_at(i, halo + j, halo + k)] += u[u_at(i, j, k)];

  exchange_halo(v, strip);
  for (int i = 0; i < strip.rows; ++i)
    for (int j = 0; j < side; ++j)
      for (int k = 0; k < depth; ++k) u[u_at(i, j, k)] = v[v_at(i + 1, halo + j - 1, halo + k)];

  for (int i = 0; i < strip.rows; ++i)
    for (int j = 0; j < side; ++j) u[u_at(i, j, 1)] = u[u_at(i, j, 7)];
}

/// Slows u, more so at depth, and returns the energy left in it.
double drag(Field& u, int rows) {
  double energy = 0;
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < side; ++j)
      for (int k = 0; k < depth; ++k) {
        double& speed = u[u_at(i, j, k)];
        speed = 0.5 * speed / (1 + (k + 1) / 8.0 * std::abs(speed));
        energy += speed * speed;
      }
  return energy;
}

void force(const double* wind, double gust, Field& v, int rows) {
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < side; ++j) {
      double& forced = v[v_at(i, halo + j, forced_level)];
      forced = 0.5 * forced + gust * wind[i * side + j];
    }
}

/// Spreads the forced level through each column.
void mix(Field& v, int rows) {
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < side; ++j) {
      const double forced = v[v_at(i, halo + j, forced_level)];
      for (int k = 0; k < depth; ++k) v[v_at(i, halo + j, halo + k)] = forced;
    }
}

double nonlinear(const double* wind, Strip strip, int steps, [[maybe_unused]] int states) {
  const int rows = strip.rows;
  Field u(u_at(rows, 0, 0)), v(v_at(rows + 1, 0, 0));
  blow(wind, v, rows);
  double energy = 0;
  ADJOIN_CHECKPOINT(states)
  for (int t = 0; t < steps; ++t) {
    advect(u, v, strip);
    energy += drag(u, rows);
    force(wind, std::cos(0.1 * t), v, rows);
    mix(v, rows);
  }
  double total = 0;
  MPI_Reduce(&energy, &total, 1, MPI_DOUBLE, MPI_SUM, 0, strip.comm);
  return total / steps;
}

// This is the gradient of the sum of all ranks' results, which is why only one has a result.
ADJOIN_GRADIENT(nonlinear, wind)
double nonlinear_grad(const double* wind, double* d_wind, Strip strip, int steps, int states);

}  // namespace ocean

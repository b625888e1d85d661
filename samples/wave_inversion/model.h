// Sound in a square of water, between sources and receivers that stand around its edge.
#pragma once

namespace wave {

inline constexpr int side = 56, cells = side * side;
inline constexpr int steps = 220, shots = 8, receivers = 32;
/// The numbers that one source's shot records.
inline constexpr int record_length = steps * receivers;

/// `speed` is in cells for each step, and must stay below 0.7.
void record(const double* speed, int shot, double* traces);

/// Half the squared difference between what all shots record and `observed`.
double misfit(const double* speed, const double* observed);
double misfit_grad(const double* speed, double* d_speed, const double* observed);

}  // namespace wave

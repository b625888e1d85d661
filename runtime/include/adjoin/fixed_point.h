// When the derivative of a fixed point has converged. Generated code holds the progress so far, in
// an array of `record_length` zeros.
#pragma once

#include <adjoin/checks.h>

#include <cmath>
#include <limits>
#include <string>

namespace adjoin {
namespace detail {

enum FixedPointRecord : int {
  Iterations,
  Unsettled,
  NearlySettled,
  Change,
  Best,
  BestAt,
  Unmoved,
  RecordLength
};

[[noreturn]] inline void throw_about_fixed_point(const char* loop, const std::string& what) {
  throw Error(std::string("the derivative of the fixed-point loop at ") + loop + " " + what);
}

}  // namespace detail

namespace fixed_point {

constexpr int record_length = detail::RecordLength;

/// Takes squared norms for one lane: of this iteration's change, of the one before, of all so far
/// together, and of the derivative.
template <class Real>
void observe(double* record, double tolerance, double change, double previous, double moved,
             double size) {
  constexpr double rounding = 4 * std::numeric_limits<Real>::epsilon();
  const auto now = std::sqrt(change);
  const auto scale = std::sqrt(moved > size ? moved : size);
  // What is still to come is a geometric series, with the ratio of the last two changes.
  const double ratio = previous > 0 ? std::sqrt(change / previous) : 1;
  if (!(now <= rounding * scale || now <= tolerance * (1 - ratio) * scale))
    ++record[detail::Unsettled];
  if (!(now <= tolerance * scale)) ++record[detail::NearlySettled];
  if (moved == 0 && size > 0) ++record[detail::Unmoved];
  record[detail::Change] += std::isfinite(scale) ? now : scale;
}

/// Whether another iteration is needed. Throws `Error` if no number of them would do.
inline bool goes_on(double* record, const char* loop, bool must_move) {
  using detail::Best, detail::BestAt, detail::Change, detail::Iterations, detail::NearlySettled,
      detail::Unsettled;
  constexpr double patience = 20000;  // Iterations within which the change must halve.
  const double iterations = ++record[Iterations], change = record[Change];
  if (must_move && record[detail::Unmoved] != 0 && change == 0) {
    detail::throw_about_fixed_point(loop,
                                    "is unknown, as one more iteration changes nothing that "
                                    "the result depends on; update the state in every iteration");
  }
  if (iterations == 1 || change < record[Best] / 2) {
    record[Best] = change;
    record[BestAt] = iterations;
  }
  const bool is_stuck = iterations - record[BestAt] > patience;
  if (!std::isfinite(change) || (is_stuck && record[NearlySettled] != 0)) {
    detail::throw_about_fixed_point(loop, "has not converged after " +
                                              std::to_string(static_cast<long>(iterations)) +
                                              " iterations; the loop must contract at its "
                                              "solution, or else do without ADJOIN_FIXED_POINT");
  }
  const bool is_unsettled = record[Unsettled] != 0 && !is_stuck;
  record[Unsettled] = record[NearlySettled] = record[Change] = record[detail::Unmoved] = 0;
  return is_unsettled;
}

inline void check_returned(bool is_as_before, const char* loop) {
  if (!is_as_before)
    detail::throw_about_fixed_point(loop,
                                    "needs its pointers to be the same every second iteration");
}

}  // namespace fixed_point
}  // namespace adjoin

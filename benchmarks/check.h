// Checks that what the benchmarks time is right. Each reports a failure on standard error.
#pragma once

#include "problem.h"

namespace benchmarks {

/// Compares the manually derived gradient with finite differences of the primal, one parameter at a
/// time, which only small sizes can afford.
bool manual_matches_differences(const Problem& problem);

/// Compares Adjoin's gradient with the manually derived one, and both their values with the
/// primal's.
bool adjoin_matches_manual(const Problem& problem);

/// The same for Sacado's gradient, if the problem has one.
bool sacado_matches_manual(const Problem& problem);

/// Compares each lane of the problem's other sweeps, if it has them, with the manually derived
/// gradient.
bool sweeps_match_manual(const Problem& problem);

}  // namespace benchmarks

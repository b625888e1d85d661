// What derivatives of OpenMP code call. Without OpenMP there is one thread.
#pragma once

#include <adjoin/lanes.h>

#include <atomic>
#include <exception>
#include <type_traits>

#ifdef _OPENMP
#include <adjoin/objects.h>
#include <adjoin/tape.h>
#include <omp.h>
#endif

namespace adjoin::threads {

/// The size of a team, if `requested` threads are asked for, or 0 for the default.
static inline int count(int requested = 0) {
#ifdef _OPENMP
  return requested > 0 ? requested : omp_get_max_threads();
#else
  return requested > 0 ? requested : 1;
#endif
}

/// Where part number `part` of [low, high) starts. No part but the last is shorter than `least`.
template <class Index>
Index start_of(int part, int parts, Same<Index> low, Same<Index> high, long least = 1) {
  const long total = high > low ? static_cast<long>(high - low) : 0;
  const long even = total / parts, over = total % parts;
  const long done = even < least ? part * least : part * even + (part < over ? part : over);
  return static_cast<Index>(low + static_cast<Index>(done < total ? done : total));
}

/// Carries the first exception out of a parallel loop, which it may not leave by itself.
class Failure {
 public:
  void keep() noexcept {
    if (!has_failed_.exchange(true)) first_ = std::current_exception();
  }
  void rethrow() const {
    if (first_) std::rethrow_exception(first_);
  }

 private:
  std::atomic<bool> has_failed_{false};
  std::exception_ptr first_;
};

/// Gives `tape` parts that threads can use at once, each for a stretch of a loop's iterations.
inline void divide(Tape& tape) { tape.divide(); }
inline Tape* part_of(Tape& tape, int stretch) { return &tape.part(stretch); }

/// Adds atomically. `target` need not be a good address if `term` is zero.
template <class T>
void add(T* target, const Same<T>& term) {
  if constexpr (std::is_arithmetic_v<T>) {
    if (term == 0) return;
#ifdef _OPENMP
#pragma omp atomic
#endif
    *target += term;
  } else {
    for (int lane = 0; lane < static_cast<int>(sizeof term / sizeof term[0]); ++lane)
      if (target != nullptr) threads::add(&(*target)[lane], term[lane]);
  }
}

}  // namespace adjoin::threads

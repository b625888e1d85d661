// What `adjoin --check-finite` adds to a derivative.
#pragma once

#include <adjoin/checks.h>
#include <adjoin/lanes.h>

#include <cmath>
#include <string>

namespace adjoin::debug {

template <class T>
void check_finite(const T& derivative, const char* place) {
  if constexpr (detail::lane_depth<T> > 0) {
    for (const auto& lane : derivative) check_finite(lane, place);
  } else if (!std::isfinite(derivative)) {
    throw Error(std::string(place) + ": a derivative is " +
                (std::isnan(derivative) ? "NaN" : "infinite"));
  }
}

}  // namespace adjoin::debug

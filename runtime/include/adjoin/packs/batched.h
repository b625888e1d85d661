// A batched derivative in a loop that runs in packs has `Lanes` of packs.
#pragma once

#include <adjoin/lanes.h>
#include <adjoin/packs/pack.h>

namespace adjoin {
namespace detail::packs {

/// `Lanes` as wide as `Like`, of what `make` gives for each index.
template <class Like, class Make>
ADJOIN_DETAIL_PACK_LOOP auto lanewise(const Make& make) {
  constexpr int width = Like::size();
  Lanes<decltype(make(0)), width> result;
  ADJOIN_DETAIL_UNROLL
  for (int i = 0; i < width; ++i) result[i] = make(i);
  return result;
}

}  // namespace detail::packs

/// What one iteration has of a pack, or of each pack in `Lanes`.
template <class T>
ADJOIN_DETAIL_PACK auto unpack(const T& packs, int lane) {
  if constexpr (detail::lane_depth<T> > 0)
    return detail::packs::lanewise<T>([&](int i) { return adjoin::unpack(packs[i], lane); });
  else
    return packs[lane];
}

/// The sum of those parts.
template <class T>
ADJOIN_DETAIL_PACK auto sum_packs(const T& packs) {
  if constexpr (detail::lane_depth<T> > 0)
    return detail::packs::lanewise<T>([&](int i) { return adjoin::sum_packs(packs[i]); });
  else
    return packs.sum();
}

}  // namespace adjoin

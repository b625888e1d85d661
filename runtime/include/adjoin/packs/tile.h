// Sums along an inner loop that has the lanes, for each lane of the loop around it.
#pragma once

#include <adjoin/packs/pack.h>

namespace adjoin {
namespace detail::packs {

/// Takes every other run of `Run` lanes, from two vectors in turn.
template <int N, int Run, int Half>
struct Runs {
  static constexpr int of(int lane) {
    return (lane / Run % 2) * N + lane / (2 * Run) * 2 * Run + Half * Run + lane % Run;
  }
};

}  // namespace detail::packs

template <class T, int N>
struct BasicTile {
  BasicPack<T, N> rows[N];

  ADJOIN_DETAIL_PACK BasicPack<T, N>& operator[](int row) { return rows[row]; }
  /// Lane `i` is the sum of row `i`.
  ADJOIN_DETAIL_PACK BasicPack<T, N> sums() const { return BasicPack<T, N>::of(merge<0, N>()); }

 private:
  /// Lane `i` holds a part of the sum of row `First + i % Count`.
  template <int First, int Count>
  ADJOIN_DETAIL_PACK detail::packs::Vector<T, N> merge() const {
    if constexpr (Count == 1) {
      return rows[First].vector;
    } else {
      using detail::packs::Runs;
      constexpr int run = Count / 2;
      constexpr std::make_integer_sequence<int, N> lanes;
      const auto a = merge<First, run>(), b = merge<First + run, run>();
      return detail::packs::shuffle<Runs<N, run, 0>>(a, b, lanes) +
             detail::packs::shuffle<Runs<N, run, 1>>(a, b, lanes);
    }
  }
};

}  // namespace adjoin

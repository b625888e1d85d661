// What generated code needs to run the iterations of a loop side by side, in SIMD lanes.
#pragma once

#include <adjoin/packs/mask.h>
#include <adjoin/packs/pack.h>
#include <adjoin/packs/stencil.h>
#include <adjoin/packs/tile.h>

#include <cstdint>
#include <type_traits>

namespace adjoin {

/// How many lanes a loop has, if `Widest` is the widest type in them.
template <class Widest>
inline constexpr int pack_width = detail::packs::width<Widest>;

/// One `T` for each lane.
template <class T, class Widest = T>
using Pack = BasicPack<T, pack_width<Widest>>;
/// A choice of lanes.
template <class Widest>
using Mask = BasicMask<pack_width<Widest>>;
template <class T, class Widest = T>
using Tile = BasicTile<T, pack_width<Widest>>;
template <class T, class Widest = T>
using Stencil = BasicStencil<T, pack_width<Widest>, false>;
/// For `in_lanes_reversed`.
template <class T, class Widest = T>
using ReversedStencil = BasicStencil<T, pack_width<Widest>, true>;

template <class T, int Length, class Widest = T>
using Rows = BasicRows<T, Length, pack_width<Widest>>;

template <class T, int N, class... More>
ADJOIN_DETAIL_PACK auto packs_as_rows(const BasicPack<T, N>& first, const More&... more) {
  return BasicRows<T, 1 + sizeof...(more), N>(first, more...);
}

namespace detail::packs {

/// `body` is called in two places, so that the compiler knows in the first that every lane is live.
template <int N, bool Downwards, class Index, class Body>
ADJOIN_DETAIL_PACK_LOOP void run(Index low, Index high, bool at_once, const Body& body) {
  if constexpr (N == 1 && Downwards) {
    for (Index i = high; i > low; --i) body(i - 1, BasicMask<1>(true));
  } else if constexpr (N == 1) {
    for (Index i = low; i < high; ++i) body(i, BasicMask<1>(true));
  } else if (low < high) {
    using Count = std::make_unsigned_t<Index>;
    Count left = static_cast<Count>(high) - static_cast<Count>(low);
    const auto take = [&](Count count) {
      left -= count;
      const Index first = Downwards ? high -= static_cast<Index>(count) : low;
      if constexpr (!Downwards) low += static_cast<Index>(count);
      return first;
    };
    if (at_once)
      while (left >= N) body(take(N), BasicMask<N>(true));
    while (left > 0) {
      const Count count = at_once ? left : 1;
      body(take(count), BasicMask<N>::first(static_cast<int>(count)));
    }
  }
}

}  // namespace detail::packs

/// Visits [low, high) a pack at a time. `body` gets the index of the first lane, and the lanes that
/// are in use. Generated code counts on the first lane being one, and on full packs coming first.
template <class Widest, class Index, class Body>
ADJOIN_DETAIL_PACK_LOOP void in_lanes(Index low, Index high, const Body& body) {
  detail::packs::run<pack_width<Widest>, false>(low, high, true, body);
}
/// Unless `at_once`, each pack has one lane in use.
template <class Widest, class Index, class Body>
ADJOIN_DETAIL_PACK_LOOP void in_lanes(Index low, Index high, bool at_once, const Body& body) {
  detail::packs::run<pack_width<Widest>, false>(low, high, at_once, body);
}
/// Likewise, with the last pack first.
template <class Widest, class Index, class Body>
ADJOIN_DETAIL_PACK_LOOP void in_lanes_reversed(Index low, Index high, const Body& body) {
  detail::packs::run<pack_width<Widest>, true>(low, high, true, body);
}
template <class Widest, class Index, class Body>
ADJOIN_DETAIL_PACK_LOOP void in_lanes_reversed(Index low, Index high, bool at_once,
                                               const Body& body) {
  detail::packs::run<pack_width<Widest>, true>(low, high, at_once, body);
}

/// While lanes read a block of rows side by side, which a processor cannot foresee, this asks for a
/// later block in the order of memory. `element` is number `column` of the first row. The lanes
/// read a pack from each row, or else `OneColumn`.
template <bool OneColumn = false, class T, class Index, class Count>
ADJOIN_DETAIL_PACK void fetch_ahead([[maybe_unused]] const T* element,
                                    [[maybe_unused]] Index column, [[maybe_unused]] Index columns,
                                    [[maybe_unused]] Count all_rows) {
#ifdef ADJOIN_DETAIL_PACKS
  constexpr std::uintptr_t rows = pack_width<T>, cache_line = 64, stays_in_cache = 1 << 19;
  if (static_cast<std::uintptr_t>(all_rows) * static_cast<std::uintptr_t>(columns) * sizeof(T) <
      stays_in_cache)
    return;
  const std::uintptr_t ahead = 2 * rows * static_cast<std::uintptr_t>(columns) +
                               (rows - 1) * static_cast<std::uintptr_t>(column);
  const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(element) + ahead * sizeof(T);
  ADJOIN_DETAIL_EACH_LANE
  for (std::uintptr_t byte = 0; byte < rows * (OneColumn ? 1 : rows) * sizeof(T);
       byte += cache_line)
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie beyond the array.
    __builtin_prefetch(reinterpret_cast<const void*>(start + byte), 0, 2);
#endif
}

/// Whether the `count` elements at each of `others` are those at `written`, or none of them.
template <class Count, class T, class... Others>
bool are_apart([[maybe_unused]] Count count, [[maybe_unused]] const T* written,
               [[maybe_unused]] const Others*... others) {
#ifdef __ADJOIN__
  return false;
#else
  const auto is_apart = [&](const T* other) {
    const auto a = reinterpret_cast<std::uintptr_t>(written);
    const auto b = reinterpret_cast<std::uintptr_t>(other);
    return a == b || (a < b ? b - a : a - b) >= static_cast<std::uintptr_t>(count) * sizeof(T);
  };
  return (is_apart(others) && ...);
#endif
}

}  // namespace adjoin

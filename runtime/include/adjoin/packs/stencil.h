// The adjoint of a stencil adds to each element's neighbours. Vectors that overlap in memory stall
// the processor, so this gathers each element's terms in registers, and adds them once.
#pragma once

#include <adjoin/packs/mask.h>

ADJOIN_DETAIL_BEGIN_ACCESSES
namespace adjoin {

/// It serves one run of `in_lanes`, in which the full packs are adjacent and come before the
/// others.
template <class T, int N, bool Downwards>
class BasicStencil {
  using Pack = BasicPack<T, N>;
  using Mask = BasicMask<N>;
  using Vector = typename Pack::Vector;

 public:
  /// Lane `i` adds its term number `k` to `first[i + k]`.
  template <class... Terms>
  ADJOIN_DETAIL_PACK void add(Mask lanes, T* first, const Terms&... terms) {
    constexpr int reach = sizeof...(terms) - 1;
    if constexpr (reach >= N) {
      (add_alone(lanes, first++, terms), ...);
    } else {
      // The elements from `first` on, and the `N` that follow them.
      Vector low{}, high{};
      spread<0>(low, high, lanes.only(Pack(terms)).vector...);
      if (!lanes.all()) {
        finish();
        if (lanes.count() < reach) return (add_alone(lanes, first++, terms), ...);
        const int reached = lanes.count() + reach;
        Mask::first(reached).add(first, Pack::of(low));
        if (reached > N) Mask::first(reached - N).add(first + N, Pack::of(high));
        return;
      }
      if constexpr (Downwards) {
        high += waiting_.vector;
        lanes.add(first + reach, Pack::of(detail::packs::window<reach, N>(low, high)));
      } else {
        lanes.add(first, Pack::of(low + waiting_.vector));
      }
      waiting_ = Pack::of(Downwards ? low : high);
      place_ = Downwards ? first : first + N;
      count_ = reach;
    }
  }

  /// Adds the terms that lie beyond the last pack.
  ADJOIN_DETAIL_PACK void finish() {
    if (count_ > 0) Mask::first(count_).add(place_, waiting_);
    count_ = 0;
  }

 private:
  /// A plain zero marks a gap, whose element may belong to another thread.
  template <class Term>
  ADJOIN_DETAIL_PACK static void add_alone(Mask lanes, T* first, const Term& term) {
    if constexpr (std::is_arithmetic_v<Term>)
      if (term == 0) return;
    lanes.add(first, term);
  }

  template <int Distance, class... Rest>
  ADJOIN_DETAIL_PACK static void spread(Vector& low, Vector& high, Vector term, Rest... rest) {
    if constexpr (Distance == 0) {
      low = term;
    } else {
      low += detail::packs::window<N - Distance, N>(Vector{}, term);
      high += detail::packs::window<N - Distance, N>(term, Vector{});
    }
    if constexpr (sizeof...(rest) > 0) spread<Distance + 1>(low, high, rest...);
  }

  Pack waiting_ = 0;  // Its first `count_` lanes are for the elements from `place_` on.
  T* place_ = nullptr;
  int count_ = 0;
};

}  // namespace adjoin
ADJOIN_DETAIL_END_ACCESSES

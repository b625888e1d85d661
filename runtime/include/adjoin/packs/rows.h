// A few adjacent numbers for each lane, such as a point's coordinates. Moving them together, and
// transposing in registers, takes far fewer instructions than moving each alone.
#pragma once

#include <adjoin/packs/pack.h>

#include <cstring>

ADJOIN_DETAIL_BEGIN_ACCESSES
namespace adjoin {
namespace detail::packs {

/// How many of a row's `left` numbers move at once.
template <int N>
constexpr int piece_of(int left) {
  return left >= 4 && N >= 4 ? 4 : left >= 2 && N >= 2 ? 2 : 1;
}

template <int N, int Distance, bool Second>
struct Exchange {
  static constexpr int of(int lane) {
    return (lane & Distance) != 0 ? N + lane - (Second ? 0 : Distance)
                                  : lane + (Second ? Distance : 0);
  }
};

/// Transposes each square of `Count` lanes in `Count` packs.
template <int Count, int Distance = 1, class T, int N>
ADJOIN_DETAIL_PACK void transpose([[maybe_unused]] BasicPack<T, N>* packs) {
  if constexpr (Distance < Count) {
    constexpr std::make_integer_sequence<int, N> lanes;
    ADJOIN_DETAIL_EACH_LANE
    for (int i = 0; i < Count; ++i) {
      if ((i & Distance) != 0) continue;
      const auto a = packs[i].vector, b = packs[i + Distance].vector;
      packs[i].vector = packs::shuffle<Exchange<N, Distance, false>>(a, b, lanes);
      packs[i + Distance].vector = packs::shuffle<Exchange<N, Distance, true>>(a, b, lanes);
    }
    packs::transpose<Count, 2 * Distance>(packs);
  }
}

/// Joins the pieces of `Piece` numbers at `column` of every `Piece`-th row.
template <int Piece, int Lanes, class T>
ADJOIN_DETAIL_PACK Vector<T, Lanes> join(const T* const* rows, int column) {
  if constexpr (Lanes == Piece) {
    return *reinterpret_cast<const typename VectorOf<T, Piece>::Unaligned*>(rows[0] + column);
  } else {
    return packs::window<0, Lanes>(packs::join<Piece, Lanes / 2>(rows, column),
                                   packs::join<Piece, Lanes / 2>(rows + Lanes / 2, column));
  }
}

template <int Length, int Column = 0, class T, int N, int... Lanes>
ADJOIN_DETAIL_PACK void read_columns(const T* const* rows, BasicPack<T, N>* columns,
                                     std::integer_sequence<int, Lanes...> lanes) {
  constexpr int piece = piece_of<N>(Length - Column);
  if constexpr (piece == 1) {
    columns[Column].vector = Vector<T, N>{rows[Lanes][Column]...};
  } else {
    ADJOIN_DETAIL_EACH_LANE
    for (int i = 0; i < piece; ++i)
      columns[Column + i].vector = packs::join<piece, N>(rows + i, Column);
    packs::transpose<piece>(columns + Column);
  }
  if constexpr (Column + piece < Length)
    packs::read_columns<Length, Column + piece>(rows, columns, lanes);
}

}  // namespace detail::packs

/// `Length` packs, turned so that each lane's numbers are together.
template <class T, int Length, int N>
class BasicRows {
 public:
  template <class... Columns>
  ADJOIN_DETAIL_PACK explicit BasicRows(const BasicPack<T, N>& first, const Columns&... others)
      : packs_{first, others...} {
    turn<0>();
  }

  /// Adds the numbers of `lane` to the elements from `row` on.
  template <int Column = 0>
  ADJOIN_DETAIL_PACK void add_to(T* row, int lane) const {
    constexpr int piece = detail::packs::piece_of<N>(Length - Column);
    if constexpr (piece == 1) {
      row[Column] += packs_[Column][lane];
    } else {
      using Piece = typename detail::packs::VectorOf<T, piece>::Unaligned;
      const auto* pieces = reinterpret_cast<const char*>(&packs_[Column + lane % piece].vector);
      detail::packs::Vector<T, piece> terms;
      std::memcpy(&terms, pieces + static_cast<std::size_t>(lane / piece) * sizeof terms,
                  sizeof terms);
      *reinterpret_cast<Piece*>(row + Column) += terms;
    }
    if constexpr (Column + piece < Length) add_to<Column + piece>(row, lane);
  }

 private:
  template <int Column>
  ADJOIN_DETAIL_PACK void turn() {
    constexpr int piece = detail::packs::piece_of<N>(Length - Column);
    detail::packs::transpose<piece>(packs_ + Column);
    if constexpr (Column + piece < Length) turn<Column + piece>();
  }

  BasicPack<T, N> packs_[Length];
};

}  // namespace adjoin
ADJOIN_DETAIL_END_ACCESSES

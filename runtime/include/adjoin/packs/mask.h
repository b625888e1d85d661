// A choice of lanes, and all that must be done in those lanes alone.
#pragma once

#include <adjoin/packs/batched.h>
#include <adjoin/packs/math.h>
#include <adjoin/packs/pack.h>
#include <adjoin/packs/rows.h>

#include <array>

ADJOIN_DETAIL_BEGIN_ACCESSES
namespace adjoin {

/// The accesses touch nothing for other lanes, and need at least one lane to be chosen.
template <int N>
class BasicMask {
  template <class T>
  using Pack = detail::packs::PackFor<T, N>;
  template <class T>
  using Given = typename std::enable_if<true, BasicPack<T, N>>::type;  // It deduces nothing.
  using Index = std::ptrdiff_t;

 public:
  BasicMask() = default;
  ADJOIN_DETAIL_PACK BasicMask(bool all) : bits_(all ? detail::packs::all_bits<N> : 0) {}
  ADJOIN_DETAIL_PACK static BasicMask of(unsigned bits) {
    BasicMask mask;
    mask.bits_ = bits;
    return mask;
  }
  ADJOIN_DETAIL_PACK static BasicMask first(int count) {
    return of(((1U << count) - 1) & detail::packs::all_bits<N>);
  }

  ADJOIN_DETAIL_PACK bool any() const { return bits_ != 0; }
  ADJOIN_DETAIL_PACK bool all() const { return bits_ == detail::packs::all_bits<N>; }
  ADJOIN_DETAIL_PACK int count() const {
    if constexpr (N == 1)
      return static_cast<int>(bits_);
    else
      return __builtin_popcount(bits_);
  }
  ADJOIN_DETAIL_PACK bool operator[](int lane) const { return (bits_ >> lane & 1) != 0; }
  ADJOIN_DETAIL_PACK BasicMask with(int lane, bool chosen) const {
    return of((bits_ & ~(1U << lane)) | (chosen ? 1U << lane : 0));
  }
  ADJOIN_DETAIL_PACK BasicMask operator~() const { return *this ^ true; }
  ADJOIN_DETAIL_PACK friend BasicMask operator&(BasicMask a, BasicMask b) {
    return of(a.bits_ & b.bits_);
  }
  ADJOIN_DETAIL_PACK friend BasicMask operator|(BasicMask a, BasicMask b) {
    return of(a.bits_ | b.bits_);
  }
  ADJOIN_DETAIL_PACK friend BasicMask operator^(BasicMask a, BasicMask b) {
    return of(a.bits_ ^ b.bits_);
  }

  /// `here` in these lanes, and `elsewhere` in the others.
  template <class A, class B>
  ADJOIN_DETAIL_PACK auto select(const A& here, const B& elsewhere) const {
    if constexpr (detail::lane_depth<A> > 0)
      return detail::packs::lanewise<A>([&](int i) { return select(here[i], elsewhere[i]); });
    else if constexpr (std::is_same_v<A, BasicMask> || std::is_same_v<A, bool>)
      return (*this & here) | (~*this & elsewhere);
    else
      return Pack<A>::of(detail::packs::blend<typename Pack<A>::Number, N>(
          bits_, Pack<A>(here).vector, Pack<A>(elsewhere).vector));
  }

  /// `here` in these lanes, and zero in the others.
  template <class T>
  ADJOIN_DETAIL_PACK auto only(const T& here) const {
    return select(here, T{});
  }
  template <class T>
  ADJOIN_DETAIL_PACK auto sum(const T& terms) const {
    return adjoin::sum_packs(only(terms));
  }

  /// `start` in the first lane, and one more in each of the next.
  template <class T>
  ADJOIN_DETAIL_PACK static BasicPack<T, N> counting(T start) {
    BasicPack<T, N> steps = 0;
    if constexpr (N > 1) {
      ADJOIN_DETAIL_EACH_LANE
      for (int lane = 0; lane < N; ++lane) steps.vector[lane] = static_cast<T>(lane);
    }
    return steps + start;
  }

  /// Calls `visit` with the number of each lane, in order.
  template <class Visit>
  ADJOIN_DETAIL_PACK_LOOP void each(const Visit& visit) const {
    if constexpr (N == 1) {
      if (any()) visit(0);
    } else if (detail::packs::is_surely_full<N>(bits_)) {
      ADJOIN_DETAIL_EACH_LANE
      for (int lane = 0; lane < N; ++lane) visit(lane);
    } else {
      for (unsigned left = bits_; left != 0; left &= left - 1) visit(__builtin_ctz(left));
    }
  }

  /// What `get` gives for the number of each lane. It is asked only about these lanes, though
  /// perhaps more than once.
  template <class Get>
  ADJOIN_DETAIL_PACK_LOOP auto gather(const Get& get) const {
    return gather(get, std::make_integer_sequence<int, N>());
  }

  /// The `Length` elements from the address that `get` gives on.
  template <int Length, class Get>
  ADJOIN_DETAIL_PACK_LOOP auto gather(const Get& get) const {
    using T = std::remove_const_t<std::remove_pointer_t<decltype(get(0))>>;
    std::array<BasicPack<T, N>, Length> columns;
    const T* rows[N];
    ADJOIN_DETAIL_EACH_LANE
    for (int lane = 0; lane < N; ++lane) rows[lane] = get((*this)[lane] ? lane : lowest());
    detail::packs::read_columns<Length>(rows, columns.data(), std::make_integer_sequence<int, N>());
    return columns;
  }

  // Adjacent elements. The first lane's is at `array[start]`, and need not exist if that lane is
  // not chosen.

  template <class T, class Start = int>
  ADJOIN_DETAIL_PACK BasicPack<T, N> load(const T* array, Start start = 0) const {
    return Pack<T>::of(detail::packs::load<N>(array + static_cast<Index>(start), bits_));
  }
  template <class T, class Start>
  ADJOIN_DETAIL_PACK void store(T* array, Start start, const Given<T>& values) const {
    detail::packs::store<N>(array + static_cast<Index>(start), bits_, values.vector);
  }
  template <class T, class Start>
  ADJOIN_DETAIL_PACK void add(T* array, Start start, const Given<T>& terms) const {
    store(array, start, load(array, start) + terms);
  }
  template <class T>
  ADJOIN_DETAIL_PACK void store(T* first, const Given<T>& values) const {
    store(first, 0, values);
  }
  template <class T>
  ADJOIN_DETAIL_PACK void add(T* first, const Given<T>& terms) const {
    add(first, 0, terms);
  }

  // The functions of <cmath>. What they give in other lanes has no meaning.

#define ADJOIN_DETAIL_MATH(name, idle)                                                           \
  template <class T, class... More>                                                              \
  ADJOIN_DETAIL_PACK Pack<T> name(const T& x, const More&... more) const {                       \
    using Number = typename Pack<T>::Number;                                                     \
    if constexpr (detail::packs::has_library<Number, N>)                                         \
      return Pack<T>::of(detail::packs::library::name(select(x, Number{idle}).vector,            \
                                                      select(more, Number{idle}).vector...));    \
    else                                                                                         \
      return detail::packs::lane_by_lane(                                                        \
          bits_, [](auto... each) { return std::name(each...); }, Pack<T>(x), Pack<T>(more)...); \
  }
  ADJOIN_DETAIL_UNARY_MATH(ADJOIN_DETAIL_MATH)
  ADJOIN_DETAIL_BINARY_MATH(ADJOIN_DETAIL_MATH)
#undef ADJOIN_DETAIL_MATH

  /// As in <adjoin/tensor.h>.
  template <class T>
  ADJOIN_DETAIL_PACK T logistic(const T& x) const {
    return 1 / (1 + exp(-x));
  }
  template <class T>
  ADJOIN_DETAIL_PACK T log1p_exp(const T& x) const {
    return (x > 0).only(x) + log1p(exp(-fabs(x)));
  }
  template <class T>
  ADJOIN_DETAIL_PACK T sqrt(const T& x) const {
    return detail::packs::square_root(bits_, x);
  }
  template <class T>
  ADJOIN_DETAIL_PACK static T fabs(const T& x) {
    if constexpr (N == 1)
      return std::fabs(x.vector);
    else
      return detail::packs::with_sign(x, T(0));
  }
  template <class A, class B>
  ADJOIN_DETAIL_PACK static Pack<A> copysign(const A& size, const B& sign) {
    return detail::packs::with_sign(Pack<A>(size), Pack<A>(sign));
  }
  template <class A, class B>
  ADJOIN_DETAIL_PACK static Pack<A> fmax(const A& a, const B& b) {
    return ((Pack<A>(a) < b) | (Pack<A>(a) != a)).select(b, a);
  }
  template <class A, class B>
  ADJOIN_DETAIL_PACK static Pack<A> fmin(const A& a, const B& b) {
    return ((Pack<A>(a) > b) | (Pack<A>(a) != a)).select(b, a);
  }

 private:
  ADJOIN_DETAIL_PACK int lowest() const {
    if constexpr (N == 1)
      return 0;
    else
      return __builtin_ctz(bits_);
  }

  template <class Get, int... Lanes>
  ADJOIN_DETAIL_PACK auto gather(const Get& get,
                                 std::integer_sequence<int, Lanes...> /*lanes*/) const {
    using T = decltype(get(0));
    if constexpr (detail::lane_depth<T> > 0)
      return detail::packs::lanewise<T>(
          [&](int i) { return gather([&](int lane) { return get(lane)[i]; }); });
    else if constexpr (std::is_same_v<T, bool>)
      return of(((get((*this)[Lanes] ? Lanes : lowest()) ? 1U << Lanes : 0U) | ...));
    else if constexpr (N == 1)
      return BasicPack<T, N>(get(0));
    else
      return Pack<T>::of(typename Pack<T>::Vector{get((*this)[Lanes] ? Lanes : lowest())...});
  }

  unsigned bits_;
};

}  // namespace adjoin
ADJOIN_DETAIL_END_ACCESSES

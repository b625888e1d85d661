#pragma once

#include <adjoin/annotations.h>
#include <adjoin/checks.h>

#include <cstddef>
#include <string>
#include <type_traits>

namespace adjoin {

using Index = std::ptrdiff_t;

/// The extents of a row-major array. `Shape{}` has no axes and no elements; one number is `{1}`.
class ADJOIN_DETAIL_VALUE Shape {
 public:
  static constexpr int max_rank = 6;

  Shape() = default;
  template <class... Extents, class = std::enable_if_t<(std::is_integral_v<Extents> && ...)>>
  Shape(Extents... extents)  // NOLINT(google-explicit-constructor): `{2, 3}` is a shape.
      : extents_{static_cast<Index>(extents)...}, rank_(sizeof...(extents)) {
    static_assert(sizeof...(extents) <= max_rank, "a tensor has at most 6 axes");
    count_elements();
  }

  int rank() const { return static_cast<int>(rank_); }
  /// The number of elements.
  Index size() const { return size_; }
  /// A negative axis counts from the end, here and everywhere.
  Index operator[](int axis) const { return extents_[position(axis)]; }
  /// The product of the extents before `axis`, and of those after it.
  Index size_before(int axis) const { return product(0, position(axis)); }
  Index size_after(int axis) const { return product(position(axis) + 1, rank()); }

  /// This shape with another extent on one axis.
  Shape with(int axis, Index extent) const {
    Shape other = *this;
    other.extents_[position(axis)] = extent;
    other.count_elements();
    return other;
  }
  /// This shape without one axis. Without its only axis it is `{1}`.
  Shape without(int axis) const {
    Shape other = *this;
    for (int i = position(axis) + 1; i < rank(); ++i) other.extents_[i - 1] = extents_[i];
    if (--other.rank_ == 0) return {1};
    other.count_elements();
    return other;
  }

  /// `axis` as a number from 0. Throws `Error` if there is no such axis.
  int position(int axis) const {
    if (axis < -rank() || axis >= rank())
      throw Error("the shape " + text() + " has no axis " + std::to_string(axis));
    return axis < 0 ? axis + rank() : axis;
  }

  /// Such as "[2, 3]".
  std::string text() const {
    std::string list;
    for (int i = 0; i < rank(); ++i) list += (i > 0 ? ", " : "") + std::to_string(extents_[i]);
    return "[" + list + "]";
  }

  friend bool operator==(const Shape& a, const Shape& b) {
    for (int i = 0; i < a.rank(); ++i)
      if (a.extents_[i] != b.extents_[i]) return false;
    return a.rank_ == b.rank_;
  }
  friend bool operator!=(const Shape& a, const Shape& b) { return !(a == b); }

 private:
  Index product(int first, int end) const {
    Index all = 1;
    for (int i = first; i < end; ++i) all *= extents_[i];
    return all;
  }

  void count_elements() {
    // Empty axes are left out, so that no partial product can overflow either.
    Index bound = 1;
    for (int i = 0; i < rank(); ++i) {
      if (extents_[i] < 0) throw Error("the shape " + text() + " has a negative extent");
      if (extents_[i] > 0 && __builtin_mul_overflow(bound, extents_[i], &bound))
        throw Error("the shape " + text() + " has too many elements");
    }
    size_ = product(0, rank());
  }

  // Nothing reads past the rank: GCC 12.2 with AVX-512 may store {2, 2, 0, 0} as {2, 2, 2, 2}.
  Index extents_[max_rank] = {};
  Index rank_ = 0;
  Index size_ = 0;
};

namespace detail {

/// Throws `Error`, as in "conv: the channels differ, for shapes [1, 2, 8] and [4, 3, 5]".
[[noreturn]] inline void throw_shape_error(const char* operation, const std::string& problem,
                                           const Shape& a, const Shape& b) {
  throw Error(std::string(operation) + ": " + problem + ", for shapes " + a.text() + " and " +
              b.text());
}

}  // namespace detail
}  // namespace adjoin

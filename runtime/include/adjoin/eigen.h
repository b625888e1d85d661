// What generated code needs of Eigen's matrices: their storage, as parts that change one at a time.
#pragma once

#include <adjoin/checks.h>
#include <adjoin/tape.h>

#include <algorithm>
#include <cstddef>
#include <new>
#include <type_traits>

#ifndef EIGEN_WORLD_VERSION
#include <Eigen/Core>
#endif

namespace adjoin {
namespace eigen {

using Index = Eigen::Index;

/// The elements of a dynamic matrix, laid out as Eigen's storage is. `Unit` is its fixed extent, or
/// 0 if it has none.
template <class T, int Unit>
class __attribute__((may_alias)) Elements {
 public:
  using value_type = T;

  Elements() = default;
  Elements(const Elements&) = delete;
  Elements& operator=(const Elements&) = delete;
  ~Elements() { Eigen::internal::aligned_free(data_); }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T& operator[](std::size_t i) { return data_[i]; }
  const T& operator[](std::size_t i) const { return data_[i]; }
  std::size_t size() const { return static_cast<std::size_t>(shape().size); }

  /// Keeps the first elements, and makes the others zero.
  void resize(std::size_t count) {
    if (count == size()) return;
    Elements resized;
    if (count != 0) {
      resized.data_ =
          static_cast<T*>(Eigen::internal::aligned_malloc(detail::array_bytes(sizeof(T), count)));
    }
    resized.set_size(static_cast<Index>(count));
    const std::size_t kept = std::min(count, size());
    std::uninitialized_copy_n(data_, kept, resized.data_);
    std::uninitialized_fill_n(resized.data_ + kept, count - kept, T());
    swap(resized);
  }

  /// Each keeps its rows and columns.
  void swap(Elements& other) {
    T* const data = data_;
    const Index size = shape().size;
    data_ = other.data_;
    set_size(other.shape().size);
    other.data_ = data;
    other.set_size(size);
  }

  struct Shape {
    Index size, rows, columns;
  };

  // Eigen stores only the extents. While they disagree with the size, the first slot holds that,
  // complemented, and the second holds both of them.
  Shape shape() const {
    if constexpr (Unit != 0) {
      return {slots_[0] * Unit, 0, 0};
    } else {
      if (slots_[0] >= 0) return {slots_[0] * slots_[1], slots_[0], slots_[1]};
      return {~slots_[0], slots_[1] / packed, slots_[1] % packed};
    }
  }

  void set_shape(const Shape& shape) {
    if constexpr (Unit != 0) {
      slots_[0] = shape.size / Unit;
    } else {
      if (shape.rows >= packed || shape.columns >= packed)
        throw Error("a derivative cannot resize a matrix with 2^31 or more rows or columns");
      const bool agree = shape.size == shape.rows * shape.columns;
      slots_[0] = agree ? shape.rows : ~shape.size;
      slots_[1] = agree ? shape.columns : shape.rows * packed + shape.columns;
    }
  }

 private:
  static constexpr Index packed = Index{1} << 31;

  void set_size(Index size) { set_shape({size, shape().rows, shape().columns}); }

  T* data_ = nullptr;
  Index slots_[Unit == 0 ? 2 : 1] = {};
};

/// A view's shadow is indexed as the view is.
template <class Shadow, class View>
void check_view(const char* function, const char* name, const Shadow& shadow, const View& view) {
  const bool has_rows = view.rows() > 1, has_columns = view.cols() > 1;
  if (shadow.data() == nullptr || (shadow.rows() == view.rows() && shadow.cols() == view.cols() &&
                                   (!has_rows || shadow.rowStride() == view.rowStride()) &&
                                   (!has_columns || shadow.colStride() == view.colStride())))
    return;
  throw Error(std::string(function) + ": '" + name +
              "' must have the rows, columns and strides of its primal");
}

}  // namespace eigen

template <class T, int Unit>
void resize(eigen::Elements<T, Unit>& elements, std::size_t size) {
  elements.resize(size);
}

/// Resizes a shadow in the forward sweep. The tape keeps the old block, for `undo`.
template <class T, int Unit>
void resize(eigen::Elements<T, Unit>& elements, std::size_t size, Tape& tape) {
  eigen::Elements<T, Unit>* old = nullptr;
  if (size != elements.size()) {
    old = tape.allocate_blank<eigen::Elements<T, Unit>>(1);
    old->swap(elements);
    elements.resize(size);
    std::copy_n(old->data(), std::min(size, old->size()), elements.data());
  }
  tape.push(old);
}

template <class T, int Unit>
void undo(eigen::Elements<T, Unit>& elements, Tape& tape) {
  auto* old = tape.pop<eigen::Elements<T, Unit>*>();
  if (old == nullptr) return;
  std::copy_n(elements.data(), std::min(old->size(), elements.size()), old->data());
  elements.swap(*old);
}

namespace detail {

template <class Derived>
struct EigenStorage : Eigen::PlainObjectBase<Derived> {
  static constexpr auto member() { return &EigenStorage::m_storage; }
};

template <class Like, class T>
using ConstLike = std::conditional_t<std::is_const_v<Like>, const T, T>;

template <class Storage>
struct StorageTraits {};
template <class T, int Size, int Rows, int Columns, int Options>
struct StorageTraits<Eigen::DenseStorage<T, Size, Rows, Columns, Options>> {
  static constexpr bool is_on_heap = Size == Eigen::Dynamic;
  using Elements = eigen::Elements<T, std::max({Rows, Columns, 0})>;
  using Coefficients = T[std::max(Size, 1)];
};
template <class Storage>
using TraitsOf = StorageTraits<std::remove_const_t<Storage>>;

template <class Matrix>
using IfMatrix = std::void_t<decltype(Matrix::RowsAtCompileTime)>;

}  // namespace detail

// Each of these takes a matrix, or its storage.
namespace parts {

template <class Derived>
auto& storage(Eigen::PlainObjectBase<Derived>& matrix) {
  return matrix.*detail::EigenStorage<Derived>::member();
}
template <class Derived>
const auto& storage(const Eigen::PlainObjectBase<Derived>& matrix) {
  return matrix.*detail::EigenStorage<Derived>::member();
}

template <class Storage, class Part = typename detail::TraitsOf<Storage>::Elements>
detail::ConstLike<Storage, Part>& elements(Storage& storage) {
  return reinterpret_cast<detail::ConstLike<Storage, Part>&>(storage);
}
template <class Storage, class Part = typename detail::TraitsOf<Storage>::Coefficients>
detail::ConstLike<Storage, Part>& coefficients(Storage& storage) {
  return *reinterpret_cast<detail::ConstLike<Storage, Part>*>(storage.data());
}

template <class Storage, bool OnHeap = detail::TraitsOf<Storage>::is_on_heap>
eigen::Index rows(const Storage& storage) {
  if constexpr (OnHeap) return parts::elements(storage).shape().rows;
  return storage.rows();
}
template <class Storage, bool OnHeap = detail::TraitsOf<Storage>::is_on_heap>
eigen::Index cols(const Storage& storage) {
  if constexpr (OnHeap) return parts::elements(storage).shape().columns;
  return storage.cols();
}

template <class Storage, bool OnHeap = detail::TraitsOf<Storage>::is_on_heap>
void set_rows(Storage& storage, eigen::Index rows) {
  if constexpr (OnHeap) {
    auto& own = parts::elements(storage);
    own.set_shape({own.shape().size, rows, own.shape().columns});
  } else {
    storage.resize(rows * storage.cols(), rows, storage.cols());
  }
}
template <class Storage, bool OnHeap = detail::TraitsOf<Storage>::is_on_heap>
void set_cols(Storage& storage, eigen::Index columns) {
  if constexpr (OnHeap) {
    auto& own = parts::elements(storage);
    own.set_shape({own.shape().size, own.shape().rows, columns});
  } else {
    storage.resize(storage.rows() * columns, storage.rows(), columns);
  }
}

template <class Matrix, class = detail::IfMatrix<Matrix>>
auto& elements(Matrix& matrix, detail::IfMatrix<Matrix>* /*unused*/ = nullptr) {
  return parts::elements(parts::storage(matrix));
}
template <class Matrix, class = detail::IfMatrix<Matrix>>
auto& coefficients(Matrix& matrix, detail::IfMatrix<Matrix>* /*unused*/ = nullptr) {
  return parts::coefficients(parts::storage(matrix));
}
template <class Derived>
eigen::Index rows(const Eigen::PlainObjectBase<Derived>& matrix) {
  return parts::rows(parts::storage(matrix));
}
template <class Derived>
eigen::Index cols(const Eigen::PlainObjectBase<Derived>& matrix) {
  return parts::cols(parts::storage(matrix));
}
template <class Derived>
void set_rows(Eigen::PlainObjectBase<Derived>& matrix, eigen::Index rows) {
  parts::set_rows(parts::storage(matrix), rows);
}
template <class Derived>
void set_cols(Eigen::PlainObjectBase<Derived>& matrix, eigen::Index columns) {
  parts::set_cols(parts::storage(matrix), columns);
}

}  // namespace parts
}  // namespace adjoin

// Generated code builds classes member by member, in place of their constructors. These give it
// the storage, and reach what C++ would not let it name.
#pragma once

#include <adjoin/host_device.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <type_traits>

namespace adjoin {

template <class T>
using Same = T;

template <class T, class Class>
using MemberPointer = T Class::*;

/// A base class that only a derived one may destroy.
template <class Base>
struct AsMember : Base {};

template <class T, int Width>
struct Lanes;

/// Generated code specialises this for the classes with virtual functions that it builds.
template <class T>
struct VirtualTables {
  ADJOIN_DETAIL_HOST_DEVICE static void install(void* /*object*/) {}
};
template <class T, std::size_t Length>
struct VirtualTables<T[Length]> {
  ADJOIN_DETAIL_HOST_DEVICE static void install(void* objects) {
    for (std::size_t i = 0; i < Length; ++i)
      VirtualTables<T>::install(static_cast<T*>(objects) + i);
  }
};
template <class T, int Width>
struct VirtualTables<Lanes<T, Width>> : VirtualTables<T[Width]> {};

inline void set_virtual_table(void* object, std::size_t offset, const void* table) {
  std::memcpy(static_cast<char*>(object) + offset, static_cast<const void*>(&table), sizeof table);
}

namespace detail {

/// Zeros, null pointers and empty vectors, in objects that know their class.
template <class T>
ADJOIN_DETAIL_HOST_DEVICE T* make_blank(void* place, std::size_t count) {
  std::memset(place, 0, count * sizeof(T));
  for (std::size_t i = 0; i < count; ++i) VirtualTables<T>::install(static_cast<T*>(place) + i);
  return static_cast<T*>(place);
}

template <class T>
inline constexpr bool is_overaligned = alignof(T) > alignof(std::max_align_t);

}  // namespace detail

/// Storage for a `T` that starts blank. Its destructor destroys the `T` only while that is guarded.
template <class T, bool StartsGuarded = false>
class Blank {
 public:
  ADJOIN_DETAIL_HOST_DEVICE Blank() { detail::make_blank<T>(get(), 1); }
  Blank(const Blank&) = delete;
  Blank& operator=(const Blank&) = delete;
  ADJOIN_DETAIL_ANY_TYPE
  ADJOIN_DETAIL_HOST_DEVICE ~Blank() {
    using Element = std::remove_all_extents_t<T>;
    constexpr std::size_t element_size = sizeof(Element);
    if (!guarded_) return;
    auto* elements = reinterpret_cast<Element*>(&object_);
    for (std::size_t i = 0; i < sizeof(T) / element_size; ++i) elements[i].~Element();
  }

  ADJOIN_DETAIL_HOST_DEVICE T* get() { return __builtin_addressof(object_); }
  ADJOIN_DETAIL_HOST_DEVICE T& operator*() { return object_; }
  ADJOIN_DETAIL_HOST_DEVICE T* operator->() { return get(); }
  ADJOIN_DETAIL_HOST_DEVICE void guard() { guarded_ = true; }
  ADJOIN_DETAIL_HOST_DEVICE void unguard() { guarded_ = false; }

 private:
  union {
    T object_;
  };
  bool guarded_ = StartsGuarded;
};

/// A blank object that `delete` can free.
template <class T>
ADJOIN_DETAIL_HOST_DEVICE T* new_blank() {
  if constexpr (detail::is_overaligned<T>)
    return detail::make_blank<T>(::operator new(sizeof(T), std::align_val_t{alignof(T)}), 1);
  else
    return detail::make_blank<T>(::operator new(sizeof(T)), 1);
}

/// Blank objects with trivial destructors, which `delete[]` can free.
template <class T>
ADJOIN_DETAIL_HOST_DEVICE T* new_blank(std::size_t count) {
  const std::size_t bytes = count * sizeof(T);
  if constexpr (detail::is_overaligned<T>)
    return detail::make_blank<T>(::operator new[](bytes, std::align_val_t{alignof(T)}), count);
  else
    return detail::make_blank<T>(::operator new[](bytes), count);
}

/// What derivatives use in place of the static local with this number, which they cannot reach.
/// Each output has its own, since two sources may come to the same number.
template <class T, std::uint32_t Number>
static T& static_local() {
  thread_local Blank<T, true> object;
  return *object;
}

ADJOIN_DETAIL_ANY_TYPE
template <class To, class From>
ADJOIN_DETAIL_HOST_DEVICE To bit_cast(const From& from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

/// A `T` that is stored in an array of bytes, at any alignment.
template <class T>
class Unaligned {
 public:
  ADJOIN_DETAIL_HOST_DEVICE explicit Unaligned(const T* place) : place_(const_cast<T*>(place)) {}

  ADJOIN_DETAIL_HOST_DEVICE T get() const {
    T value;
    std::memcpy(&value, place_, sizeof value);
    return value;
  }
  ADJOIN_DETAIL_HOST_DEVICE void operator=(T value) const {
    std::memcpy(place_, &value, sizeof value);
  }  // NOLINT
  ADJOIN_DETAIL_HOST_DEVICE void operator+=(T value) const { *this = get() + value; }
  ADJOIN_DETAIL_HOST_DEVICE void operator-=(T value) const { *this = get() - value; }

 private:
  void* place_;
};

/// `calloc`, for a library that has its own `malloc`.
ADJOIN_DETAIL_HOST_DEVICE inline void* zeroed_bytes(void* (*allocate)(std::size_t),
                                                    std::size_t bytes) {
  void* memory = allocate(bytes);
  return memory != nullptr ? std::memset(memory, 0, bytes) : nullptr;
}

/// The private parts of the classes that generated code builds member by member.
namespace parts {

template <class Complex>
ADJOIN_DETAIL_HOST_DEVICE auto& real(Complex& z) {
  using Part = typename Complex::value_type;
  return *reinterpret_cast<std::conditional_t<std::is_const_v<Complex>, const Part, Part>*>(&z);
}
template <class Complex>
ADJOIN_DETAIL_HOST_DEVICE auto& imag(Complex& z) {
  return (&parts::real(z))[1];
}

/// A reference member, as the pointer that it is.
template <class Pointer, std::size_t Offset, class Class>
ADJOIN_DETAIL_HOST_DEVICE Pointer& reference(const Class& object) {
  struct __attribute__((may_alias)) Member {
    Pointer pointer;
  };
  auto* bytes = reinterpret_cast<char*>(const_cast<Class*>(__builtin_addressof(object)));
  return reinterpret_cast<Member*>(bytes + Offset)->pointer;
}

/// `options` with one member changed.
template <class Options, class Member>
Options with(Options options, Member Options::* member, Member value) {
  options.*member = value;
  return options;
}

}  // namespace parts

/// An explicit instantiation may name a private member. This one hands it to `member_of(Tag)`.
template <class Tag, auto Member>
struct Expose {
  friend ADJOIN_DETAIL_HOST_DEVICE constexpr auto member_of(Tag /*tag*/) { return Member; }
};

}  // namespace adjoin

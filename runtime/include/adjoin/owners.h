// The parts of smart pointers, optionals and functions, for generated code that keeps them whole.
// They lie alike in GCC's and Clang's standard libraries.
#pragma once

#include <adjoin/annotations.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>

namespace adjoin {

/// A shared pointer's hold on its object, without the address.
enum class Share : std::uintptr_t { None };

namespace detail {

template <class Part>
struct __attribute__((may_alias)) Aliasing {
  Part part;
};

template <class Part, class Whole>
auto& part_at(Whole& whole, std::size_t offset) {
  using Byte = std::conditional_t<std::is_const_v<Whole>, const char, char>;
  using View = std::conditional_t<std::is_const_v<Whole>, const Aliasing<Part>, Aliasing<Part>>;
  return reinterpret_cast<View*>(reinterpret_cast<Byte*>(&whole) + offset)->part;
}

/// Does nothing once generated code has taken it upon itself to destroy the object.
struct SharedDeleter {
  void (*destroy)(void*);
  void* object;

  void operator()(const void* /*unused*/) const {
    if (destroy != nullptr) destroy(object);
  }
};

template <class T>
void delete_object(void* object) {
  std::default_delete<T>()(static_cast<std::remove_extent_t<T>*>(object));
}

/// A real shared pointer that stands for `share` as long as it lives.
class Borrowed {
 public:
  explicit Borrowed(Share share) { exchange(share); }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() { exchange(Share::None); }

  Share exchange(Share share) {
    Share old = Share::None;
    char* slot = reinterpret_cast<char*>(&pointer) + sizeof(void*);
    std::memcpy(&old, slot, sizeof old);
    std::memcpy(slot, &share, sizeof share);
    return old;
  }

  std::shared_ptr<const void> pointer;
};

}  // namespace detail

namespace shares {

/// The first share in an object from `new T`.
template <class T>
ADJOIN_DETAIL_KEEPS_NUMBERS Share first(const void* object) {
  detail::Borrowed own(Share::None);
  own.pointer.reset(object,
                    detail::SharedDeleter{detail::delete_object<T>, const_cast<void*>(object)});
  return own.exchange(Share::None);
}

ADJOIN_DETAIL_KEEPS_NUMBERS inline Share another(Share share) noexcept {
  detail::Borrowed copy(Share::None);
  const detail::Borrowed original(share);
  copy.pointer = original.pointer;
  return copy.exchange(Share::None);
}

ADJOIN_DETAIL_KEEPS_NUMBERS inline long count(Share share) noexcept {
  return detail::Borrowed(share).pointer.use_count();
}

/// Gives `share` up. Returns whether the caller must now delete `object`, as a `T`.
template <class T>
ADJOIN_DETAIL_KEEPS_NUMBERS bool give_up(Share share,
                                         const std::remove_extent_t<T>* object) noexcept {
  detail::Borrowed own(share);
  auto* deleter = std::get_deleter<detail::SharedDeleter>(own.pointer);
  bool is_last = deleter != nullptr && own.pointer.use_count() == 1 && object != nullptr;
  if constexpr (std::has_virtual_destructor_v<T>)
    is_last = is_last && deleter->object == dynamic_cast<const void*>(object);
  else
    is_last = is_last && deleter->object == object && deleter->destroy == detail::delete_object<T>;
  if (is_last) deleter->destroy = nullptr;
  own.pointer.reset();
  return is_last;
}

}  // namespace shares

/// For a `std::function` that generated code has not made itself.
namespace functions {

template <class Function>
ADJOIN_DETAIL_KEEPS_NUMBERS void copy(Function& blank, const Function& given) {
  ::new (static_cast<void*>(&blank)) Function(given);
}

template <class Function>
ADJOIN_DETAIL_KEEPS_NUMBERS void clear(Function& given) noexcept {
  given = nullptr;
}

template <class Function, class... Arguments>
ADJOIN_DETAIL_LAST_RESORT typename Function::result_type call(const Function& given,
                                                              Arguments&&... arguments) {
  return given(std::forward<Arguments>(arguments)...);
}

}  // namespace functions

namespace parts {

template <class Pointer>
auto& pointer(Pointer& owner) {
  return detail::part_at<typename Pointer::element_type*>(owner, 0);
}
template <class Pointer>
auto& share(Pointer& owner) {
  return detail::part_at<Share>(owner, sizeof(void*));
}

template <class Optional>
auto& value(Optional& optional) {
  return detail::part_at<typename Optional::value_type>(optional, 0);
}
template <class Optional>
bool has_value(const Optional& optional) {
  return optional.has_value();
}
template <class Optional>
void set_has_value(Optional& optional, bool has_value) {
  std::memcpy(reinterpret_cast<char*>(&optional) + sizeof(typename Optional::value_type),
              &has_value, 1);
}

// A function that generated code makes is empty to the library, and keeps these in its spare bytes.
template <class Function>
auto& library_target(Function& function) {
#ifdef _LIBCPP_VERSION
  return detail::part_at<std::uintptr_t>(function, 4 * sizeof(void*));
#else
  return detail::part_at<std::uintptr_t>(function, 2 * sizeof(void*));
#endif
}
template <class Function>
auto& target(Function& function) {
  return detail::part_at<void*>(function, 0);
}
template <class Function>
auto& invoker(Function& function) {
  return detail::part_at<void (*)()>(function, sizeof(void*));
}
template <class Function>
auto& manager(Function& function) {
  return detail::part_at<void (*)()>(function, 3 * sizeof(void*));
}

}  // namespace parts
}  // namespace adjoin

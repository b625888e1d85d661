// std::unique_ptr is its pointer. std::shared_ptr is its pointer and a share in the library's
// count.
#pragma once

#include <adjoin/owners.h>

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace adjoin::detail {

namespace pointer_model {

template <class P>
using Pointee = typename P::element_type;

template <class T>
void delete_as(std::remove_extent_t<T>* object) {
  if constexpr (std::is_array_v<T>)
    delete[] object;
  else
    delete object;
}

template <class P>
Pointee<P>* get(const P& p) {
  return parts::pointer(p);
}
template <class P>
Pointee<P>* arrow(const P& p) {
  return parts::pointer(p);
}
template <class P>
Pointee<P>& dereference(const P& p) {
  return *parts::pointer(p);
}
template <class P, class Index>
Pointee<P>& element(const P& p, Index i) {
  return parts::pointer(p)[i];
}
template <class P>
bool convert(const P& p) {
  return parts::pointer(p) != nullptr;
}

}  // namespace pointer_model

namespace unique_ptr_model {

using pointer_model::arrow, pointer_model::convert, pointer_model::dereference,
    pointer_model::element, pointer_model::get, pointer_model::Pointee;

template <class P>
Pointee<P>* release(P& p) {
  return std::exchange(parts::pointer(p), nullptr);
}
template <class T, class Pointer>
void reset(std::unique_ptr<T>& p, Pointer object) {
  pointer_model::delete_as<T>(std::exchange(parts::pointer(p), object));
}
template <class P>
void destroy(P& p) {
  unique_ptr_model::reset(p, nullptr);
}
template <class P>
void swap(P& p, P& other) {
  std::swap(parts::pointer(p), parts::pointer(other));
}

template <class P>
void construct(P& p) {
  parts::pointer(p) = nullptr;
}
template <class P>
void construct(P& p, std::nullptr_t /*unused*/) {
  parts::pointer(p) = nullptr;
}
template <class P, class U>
void construct(P& p, U* object) {
  parts::pointer(p) = object;
}
template <class P, class U>
void construct(P& p, std::unique_ptr<U>&& other) {
  parts::pointer(p) = unique_ptr_model::release(other);
}

template <class P>
P& assign_from(P& p, std::nullptr_t /*unused*/) {
  unique_ptr_model::destroy(p);
  return p;
}
template <class P, class U>
P& assign_from(P& p, std::unique_ptr<U>&& other) {
  unique_ptr_model::reset(p, unique_ptr_model::release(other));
  return p;
}

}  // namespace unique_ptr_model

namespace shared_ptr_model {

using pointer_model::arrow, pointer_model::convert, pointer_model::dereference,
    pointer_model::element, pointer_model::get, pointer_model::Pointee;

template <class P>
void construct(P& p) {
  parts::pointer(p) = nullptr;
  parts::share(p) = Share::None;
}
template <class P>
void construct(P& p, std::nullptr_t /*unused*/) {
  shared_ptr_model::construct(p);
}
template <class T, class U>
void construct(std::shared_ptr<T>& p, U* object) {
  using Made =
      std::conditional_t<std::is_array_v<T>, std::remove_const_t<U>[], std::remove_const_t<U>>;
  parts::pointer(p) = object;
  parts::share(p) = shares::first<Made>(object);
}
template <class P, class U>
void construct(P& p, const std::shared_ptr<U>& other) {
  parts::pointer(p) = parts::pointer(other);
  parts::share(p) = shares::another(parts::share(other));
}
template <class P, class U>
void construct(P& p, const std::shared_ptr<U>& other, Pointee<P>* object) {
  parts::pointer(p) = object;
  parts::share(p) = shares::another(parts::share(other));
}
template <class P, class U>
void construct(P& p, std::shared_ptr<U>&& other) {
  parts::pointer(p) = parts::pointer(other);
  parts::share(p) = parts::share(other);
  shared_ptr_model::construct(other);
}
template <class P, class U>
void construct(P& p, std::unique_ptr<U>&& other) {
  shared_ptr_model::construct(p);
  if (other) shared_ptr_model::construct(p, other.release());
}

template <class T>
void destroy(std::shared_ptr<T>& p) {
  auto* object = parts::pointer(p);
  const Share share = parts::share(p);
  shared_ptr_model::construct(p);
  if (shares::give_up<std::remove_const_t<T>>(share, object)) pointer_model::delete_as<T>(object);
}

template <class P>
void swap(P& p, P& other) {
  std::swap(parts::pointer(p), parts::pointer(other));
  std::swap(parts::share(p), parts::share(other));
}
template <class P, class Source>
P& assign_from(P& p, Source&& source) {
  P made(std::forward<Source>(source));
  shared_ptr_model::swap(p, made);
  return p;
}
template <class P>
void reset(P& p) {
  shared_ptr_model::destroy(p);
}
template <class P, class U>
void reset(P& p, U* object) {
  shared_ptr_model::assign_from(p, object);
}
template <class P>
long use_count(const P& p) {
  return shares::count(parts::share(p));
}

}  // namespace shared_ptr_model

namespace function_model {

template <class T, class... Arguments,
          class = std::enable_if_t<!std::is_array_v<T> &&
                                   !std::is_base_of_v<std::enable_shared_from_this<T>, T>>>
std::shared_ptr<T> make_shared(std::shared_ptr<T>* /*tag*/, Arguments&&... arguments) {
  return std::shared_ptr<T>(new std::remove_const_t<T>(std::forward<Arguments>(arguments)...));
}

template <class T>
void swap(std::shared_ptr<T>& a, std::shared_ptr<T>& b) {
  shared_ptr_model::swap(a, b);
}

}  // namespace function_model
}  // namespace adjoin::detail

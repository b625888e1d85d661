#include "transpiler/frontend/merge_types.h"

#include <llvm/ADT/STLExtras.h>

#include <tuple>

#include "transpiler/ir/location.h"

namespace adjoin {
namespace {

/// What a pointer, an array or lanes are made from. Such types are unique once that is.
const Type* basis(const Type* type) {
  return type->is_pointer() || type->is_array() ? type->element : type->lane;
}

bool has_own_name(const Type* type) {
  if (basis(type)) return has_own_name(basis(type));
  return type->is_vector() ? has_own_name(type->element) : !type->is_mirror && !type->name.empty();
}

/// The output must use the real type, and had better know its members. Those of a stand-in are no
/// use if another source hands over the real thing without them.
auto merit(const Type* type) {
  return std::tuple(has_own_name(type), has_own_name(type) != type->is_opaque(), type->size != 0);
}

}  // namespace

const Type* TypeMerger::chosen(const Type* type) const {
  while (const Type* better = replaced_.lookup(type)) type = better;
  return type;
}

void TypeMerger::add(const Type* type) {
  if (!type || !seen_.insert(type)) return;
  if (basis(type)) return add(basis(type));
  add(type->element);
  add(type->entry);
  for (const Type* below : type->derived) add(below);
  for (const Field& field : type->fields) add(field.type);
  if (!has_own_name(type) || merge(by_name_.try_emplace(type->name, type).first->second, type))
    return;
  throw InputError(
      nullptr, "the sources do not agree on the definition of '" + type->name + "'",
      {{nullptr, "define it once, in a header, and give each source the same macros"}});
}

bool TypeMerger::merge(const Type* a, const Type* b) {
  a = chosen(a);
  b = chosen(b);
  if (a == b) return true;
  if (basis(a) || basis(b))
    return basis(a) && basis(b) && a->kind == b->kind && a->length == b->length &&
           merge(basis(a), basis(b));
  if ((has_own_name(a) && has_own_name(b) && a->name != b->name) ||
      (a->size != 0 && b->size != 0 && a->size != b->size))
    return false;
  if (merit(b) > merit(a)) std::swap(a, b);
  replaced_[b] = a;
  // Each source may see other classes below a base.
  llvm::append_range(const_cast<Type*>(a)->derived, b->derived);
  if (a->is_opaque() || b->is_opaque()) return !a->is_value() && !b->is_value();
  return a->kind == b->kind && a->fields.size() == b->fields.size() &&
         (!a->element || merge(a->element, b->element)) &&
         llvm::all_of(llvm::zip(a->fields, b->fields), [&](const auto& pair) {
           const auto& [own, other] = pair;
           return own.name == other.name && merge(own.type, other.type);
         });
}

void TypeMerger::finish() {
  for (const Type* type : seen_) {
    if (basis(type) || chosen(type) != type ||
        (!type->is_vector() && !type->is_record() && !type->entry))
      continue;
    auto& own = const_cast<Type&>(*type);
    own.entry = (*this)(own.entry);
    llvm::SetVector<const Type*, std::vector<const Type*>> derived;
    for (const Type* below : own.derived) derived.insert(chosen(below));
    own.derived = derived.takeVector();
    for (Field& field : own.fields) field.type = (*this)(field.type);
    if (!own.is_vector()) continue;
    own.element = (*this)(own.element);
    if (!own.is_tight) own.name = vector_name(own.element, own.is_buffer);
  }
}

const Type* TypeMerger::operator()(const Type* type) const {
  if (!type || !basis(type)) return chosen(type);
  const Type* inner = (*this)(basis(type));
  return type->is_pointer() ? pointer_to(inner, type->points_to_const)
         : type->is_array() ? array_of(inner, type->length)
                            : lanes_of(inner, type->length);
}

}  // namespace adjoin

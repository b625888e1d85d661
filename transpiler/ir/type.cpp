#include "transpiler/ir/type.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

namespace adjoin {
namespace {

using TypeMap = std::map<std::string, Type, std::less<>>;

template <class T>
void add_builtin(TypeMap& types, const char* name) {
  Type& type = types[name];
  type.kind = std::is_same_v<T, bool>       ? Type::Kind::Bool
              : std::is_floating_point_v<T> ? Type::Kind::Float
                                            : Type::Kind::Int;
  type.name = name;
  type.size = sizeof(T);
  type.is_signed = std::numeric_limits<T>::is_signed;
}

TypeMap make_builtins() {
  TypeMap types;
  types["void"].name = "void";
  add_builtin<bool>(types, "bool");
  add_builtin<char>(types, "char");
  add_builtin<signed char>(types, "signed char");
  add_builtin<unsigned char>(types, "unsigned char");
  add_builtin<wchar_t>(types, "wchar_t");
  add_builtin<char8_t>(types, "char8_t");
  add_builtin<char16_t>(types, "char16_t");
  add_builtin<char32_t>(types, "char32_t");
  add_builtin<short>(types, "short");
  add_builtin<unsigned short>(types, "unsigned short");
  add_builtin<int>(types, "int");
  add_builtin<unsigned>(types, "unsigned int");
  add_builtin<long>(types, "long");
  add_builtin<unsigned long>(types, "unsigned long");
  add_builtin<long long>(types, "long long");
  add_builtin<unsigned long long>(types, "unsigned long long");
  add_builtin<float>(types, "float");
  add_builtin<double>(types, "double");
  add_builtin<long double>(types, "long double");
  types["unsigned long"].name = "std::size_t";
  Type& tape = types["adjoin::Tape"];
  tape.kind = Type::Kind::Opaque;
  tape.name = "adjoin::Tape";
  tape.hides_floats = true;
  return types;
}

bool reaches_floats(const Type* type, std::set<const Type*>& seen) {
  if (!seen.insert(type).second) return false;
  if (type->is_float() || type->hides_floats) return true;
  if (type->entry) return reaches_floats(type->entry, seen);
  if (std::ranges::any_of(type->derived, [&](const Type* t) { return reaches_floats(t, seen); }))
    return true;
  if (type->element) return type->element->is_void() || reaches_floats(type->element, seen);
  return std::ranges::any_of(type->fields,
                             [&](const Field& field) { return reaches_floats(field.type, seen); });
}

bool has_extents(const Type* type, std::set<const Type*>& seen) {
  if (type->is_pointer() || !seen.insert(type).second) return false;
  if (type->element) return has_extents(type->element, seen);
  return std::ranges::any_of(type->fields, [&](const Field& field) {
    return field.access == Field::Access::Extent || has_extents(field.type, seen);
  });
}

bool contains(const Type* type, Type::Kind kind, std::set<const Type*>& seen) {
  if (type->kind == kind) return true;
  if (type->is_pointer() || !seen.insert(type).second) return false;
  if (type->element) return contains(type->element, kind, seen);
  return std::ranges::any_of(type->fields,
                             [&](const Field& field) { return contains(field.type, kind, seen); });
}

}  // namespace

const Type* builtin_type(std::string_view name) {
  static const TypeMap types = make_builtins();
  const auto found = types.find(name == "std::size_t" ? "unsigned long" : name);
  return found == types.end() ? nullptr : &found->second;
}

const Type* void_type() { return builtin_type("void"); }
const Type* bool_type() { return builtin_type("bool"); }
const Type* int_type() { return builtin_type("int"); }
const Type* long_type() { return builtin_type("long"); }
const Type* size_type() { return builtin_type("unsigned long"); }
const Type* tape_type() { return builtin_type("adjoin::Tape"); }

const Type* pointer_to(const Type* element, bool to_const) {
  std::unique_ptr<Type>& pointer = element->pointers[to_const ? 1 : 0];
  if (!pointer) {
    pointer = std::make_unique<Type>();
    pointer->kind = Type::Kind::Pointer;
    pointer->size = sizeof(void*);
    pointer->element = element;
    pointer->points_to_const = to_const;
  }
  return pointer.get();
}

const Type* array_of(const Type* element, std::uint64_t length) {
  for (const auto& array : element->arrays)
    if (array->length == length) return array.get();
  Type& array = *element->arrays.emplace_back(std::make_unique<Type>());
  array.kind = Type::Kind::Array;
  array.size = element->size * length;
  array.element = element;
  array.length = length;
  array.is_plain = element->is_plain;
  array.cleans_itself = element->cleans_itself;
  array.relocates = element->relocates;
  return &array;
}

const Type* lanes_of(const Type* lane, std::uint64_t width) {
  for (const auto& known : lane->lanes)
    if (known->length == width) return known.get();
  Type& lanes = *lane->lanes.emplace_back(std::make_unique<Type>());
  lanes.kind = Type::Kind::Record;
  lanes.name = "adjoin::Lanes<" + spell(lane) + ", " + std::to_string(width) + ">";
  lanes.size = lane->size * width;
  lanes.lane = lane;
  lanes.length = width;
  lanes.fields = {{"lanes", array_of(lane, width), Field::Access::Elements}};
  lanes.is_plain = lane->is_plain;
  lanes.cleans_itself = lane->cleans_itself;
  lanes.relocates = lane->relocates;
  return &lanes;
}

const Type* entry_shadows(const Type* entry) {
  if (!entry->shadows) {
    entry->shadows = std::make_unique<Type>();
    Type& table = *entry->shadows;
    table.kind = Type::Kind::Opaque;
    table.name = "adjoin::EntryShadows<" + spell(entry) + ">";
    table.size = sizeof(void*);
    table.entry = entry;
    table.header = "adjoin/entries.h";
  }
  return entry->shadows.get();
}

std::string vector_name(const Type* element, bool is_buffer) {
  return (is_buffer ? "adjoin::Buffer<" : "std::vector<") + spell(element) + ">";
}

bool wraps_array(const Type* type) {
  return type->fields.size() == 1 && type->fields[0].access == Field::Access::Elements;
}

const Type* without_lanes(const Type* type) {
  while (type->is_lanes()) type = type->lane;
  return type;
}

const Type* without_const(const Type* type) {
  if (type->is_pointer()) return pointer_to(without_const(type->element));
  if (type->is_array()) return array_of(without_const(type->element), type->length);
  return type;
}

bool same_shape(const Type* a, const Type* b) { return without_const(a) == without_const(b); }

const Type* without_extents(const Type* type) {
  while (type->is_array()) type = type->element;
  return type;
}

bool contains(const Type* type, Type::Kind kind) {
  std::set<const Type*> seen;
  return contains(type, kind, seen);
}

bool has_base(const Type* type, const Type* base) {
  return type == base || std::ranges::any_of(type->fields, [&](const Field& field) {
           return field.access == Field::Access::Base && has_base(field.type, base);
         });
}

bool has_extents(const Type* type) {
  std::set<const Type*> seen;
  return has_extents(type, seen);
}

bool reaches_floats(const Type* type) {
  std::set<const Type*> seen;
  return reaches_floats(type, seen);
}

const Type* uniform_scalar(const Type* type) {
  type = without_extents(type);
  if (type->is_scalar()) return type;
  if (!type->is_record() || type->fields.empty()) return nullptr;
  const Type* scalar = uniform_scalar(type->fields[0].type);
  for (const Field& field : type->fields)
    if (uniform_scalar(field.type) != scalar) return nullptr;
  return scalar;
}

const Type* only_float_in(const Type* type) {
  type = without_extents(type);
  if (!type->is_record()) return type->is_float() ? type : nullptr;
  const Type* found = nullptr;
  for (const Field& field : type->fields) {
    if (!reaches_floats(field.type)) continue;
    const Type* own = only_float_in(field.type);
    if (!own || (found && own != found)) return nullptr;
    found = own;
  }
  return found;
}

std::string declare(const Type* type, const std::string& declarator, bool is_const) {
  const bool binds_left = declarator.empty() || declarator[0] == '*' || declarator[0] == '&';
  if (type->is_array()) {
    const bool needs_parentheses = binds_left && !declarator.empty();
    return declare(type->element,
                   (needs_parentheses ? "(" + declarator + ")" : declarator) + "[" +
                       std::to_string(type->length) + "]",
                   is_const);
  }
  const std::string spaced = binds_left || declarator[0] == '[' ? declarator : " " + declarator;
  if (type->is_pointer())
    return declare(type->element, (is_const ? "* const" : "*") + spaced, type->points_to_const);
  return (is_const ? "const " : "") + type->name + spaced;
}

}  // namespace adjoin

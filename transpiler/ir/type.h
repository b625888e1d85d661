#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace adjoin {

struct Type;

struct Field {
  enum class Access : std::uint8_t {
    Member,     // object.name
    Hidden,     // A private or protected member, reached through an accessor.
    Base,       // A base class.
    Reference,  // A reference member. Its IR type is a pointer.
    Elements,   // The array inside a std::array.
    Accessor,   // Read as `object.name()`, and written as `adjoin::parts::name(object)`.
    Part,       // `adjoin::parts::name(object)`, in a library's class that has a model.
    Extent,     // A Part that has no address, and that the object's shadows share.
  };
  std::string name;
  const Type* type = nullptr;
  Access access = Access::Member;
  bool is_const = false;
  bool is_mutable = false;
  bool is_public = true;
  /// A public function that returns it, or the address of its first element.
  std::string getter = {};
  std::uint64_t offset = 0;  // Of a reference member, in bytes.
};

/// A pointer to a virtual table, within an object.
struct VirtualTable {
  std::uint64_t offset;  // In bytes.
  std::string symbol;
  std::uint64_t entry;  // Where in the table it points.
  std::string keeper;   // A declaration that makes the compiler emit the table.
};

/// A C++ type, as much as differentiation needs of it. Types are unique, so they compare by
/// address.
struct Type {
  enum class Kind : std::uint8_t {
    Void,
    Bool,
    Int,
    Float,
    Descriptor,  // A shape or the like: a class of the runtime that is only ever handled whole.
    Pointer,
    Array,
    Record,
    Vector,
    Opaque,
  };
  Kind kind = Kind::Void;
  /// The C++ spelling of any type but a pointer or an array. Empty if an opaque type has none.
  std::string name;
  std::uint64_t size = 0;  // In bytes.
  bool is_signed = false;
  bool is_enum = false;
  std::map<std::int64_t, std::string> enumerators;

  const Type* element = nullptr;  // Of a pointer, array or vector.
  /// Of a pointer. It decides spellings only: the IR freely mixes `T*` and `const T*`.
  bool points_to_const = false;
  std::uint64_t length = 0;  // Of an array, or of lanes.

  /// Of `adjoin::Lanes<lane, length>`, a record that holds one array.
  const Type* lane = nullptr;

  std::vector<Field> fields;
  /// `T{}` is blank (zeros, null pointers, empty vectors) and no user code runs in its lifetime.
  bool is_plain = true;
  /// Its destructor does nothing but free vectors, so it may run on a blank object.
  bool cleans_itself = true;
  /// It may be moved as bytes, and what is left behind needs no destructor.
  bool relocates = true;
  /// The original has no name outside its scope, so the output defines a struct of the same shape.
  bool is_mirror = false;
  /// Of a std::span: its size, or -1 if that is a member.
  std::optional<std::int64_t> span_extent;
  /// Of a std::complex, whose fields are its two parts.
  bool is_complex = false;
  /// Of an `adjoin::Tensor` or a view of one. Its first field leads to the elements, and its last
  /// is the shape, which its shadows share.
  bool is_tensor = false;
  /// Of a vector: it is an `adjoin::Buffer`, which lives on the current device.
  bool is_buffer = false;
  /// Of a vector: it belongs to an Eigen matrix, and so moves whenever its size changes.
  bool is_tight = false;
  /// Of a record: its members are Adjoin's own, and its functions are models.
  bool is_modelled = false;
  /// Of a record: it is an `Eigen::Map` or `Ref`, whose first pointer leads to its elements.
  bool is_strided_view = false;
  bool is_function_object = false;  // A `std::function`, whose first field leads to its target.
  bool is_function = false;         // Of an opaque type: it is what a function pointer points to.
  bool is_member_function = false;  // Of a descriptor: it is a pointer to one.
  bool is_factorization = false;    // One of Eigen's, whose solves have rules.
  bool is_polymorphic = false;
  /// Of a polymorphic record: the classes below it that can have objects.
  std::vector<const Type*> derived;
  std::vector<VirtualTable> virtual_tables;  // Those of its members too.
  /// Of an opaque type: it is a map, or the like, that owns entries of this type and never moves
  /// them.
  const Type* entry = nullptr;
  bool is_cursor = false;  // Of an opaque type: it is an iterator of a map.
  std::string header;      // One of the runtime's, that code which looks into it needs.
  /// Of an opaque type: it has floating data inside, or may have.
  bool hides_floats = false;
  /// Of an opaque type: a library that has rules declares it, and never defines it.
  bool is_library_secret = false;

  mutable std::array<std::unique_ptr<Type>, 2> pointers;  // To this type: mutable, const.
  mutable std::vector<std::unique_ptr<Type>> arrays, lanes;
  mutable std::unique_ptr<Type> shadows;

  bool is_void() const { return kind == Kind::Void; }
  bool is_bool() const { return kind == Kind::Bool; }
  bool is_int() const { return kind == Kind::Int; }
  bool is_float() const { return kind == Kind::Float; }
  bool is_descriptor() const { return kind == Kind::Descriptor; }
  bool is_pointer() const { return kind == Kind::Pointer; }
  bool is_array() const { return kind == Kind::Array; }
  bool is_record() const { return kind == Kind::Record; }
  bool is_vector() const { return kind == Kind::Vector; }
  bool is_opaque() const { return kind == Kind::Opaque; }
  bool is_lanes() const { return lane != nullptr; }
  /// A floating number, or lanes of them at any depth.
  bool is_real() const { return is_float() || (lane && lane->is_real()); }
  /// The types of SSA values. Everything else lives in memory.
  bool is_value() const { return is_scalar() || is_real(); }
  bool is_scalar() const { return kind >= Kind::Bool && kind <= Kind::Pointer; }
  /// A library's pointer to its own state. It may lead to whatever it was made from.
  bool is_handle() const { return is_pointer() && element->is_library_secret; }
  bool is_byte() const { return is_int() && size == 1; }
};

/// The fundamental type with this C++ spelling, or null.
const Type* builtin_type(std::string_view name);
const Type* void_type();
const Type* bool_type();
const Type* int_type();
const Type* long_type();
const Type* size_type();
const Type* tape_type();
const Type* pointer_to(const Type* element, bool to_const = false);
const Type* array_of(const Type* element, std::uint64_t length);
const Type* lanes_of(const Type* lane, std::uint64_t width);

/// `adjoin::EntryShadows<entry>`
const Type* entry_shadows(const Type* entry);

/// The spelling of a std::vector, or of an `adjoin::Buffer`.
std::string vector_name(const Type* element, bool is_buffer);

/// Equal but for `const` behind pointers.
bool same_shape(const Type* a, const Type* b);
/// `type` without `const` behind any pointer.
const Type* without_const(const Type* type);
/// The element of an array of any rank; other types are returned as they are.
const Type* without_extents(const Type* type);
/// Whether it is a std::array or lanes, which are indexed like the array inside them.
bool wraps_array(const Type* type);
/// What is in the innermost lanes of `type`; other types are returned as they are.
const Type* without_lanes(const Type* type);
/// Whether `base` is `type` or one of its base classes.
bool has_base(const Type* type, const Type* base);
/// Whether `type` has a field that is an Extent, not looking behind pointers.
bool has_extents(const Type* type);
/// Whether `type` has a part of this kind, not looking behind pointers.
bool contains(const Type* type, Type::Kind kind);
/// Whether floating data can be reached from `type`, through pointers too.
bool reaches_floats(const Type* type);
/// The one scalar type that all of `type` is made of, or null.
const Type* uniform_scalar(const Type* type);
/// The one floating type in `type`, which may hold integers too; or null.
const Type* only_float_in(const Type* type);

/// The C++ declaration of `declarator`, such as `const double (*rows)[3]`.
std::string declare(const Type* type, const std::string& declarator, bool is_const = false);
inline std::string spell(const Type* type) { return declare(type, ""); }

}  // namespace adjoin

#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SparseBitVector.h>

#include <deque>
#include <map>

#include "transpiler/ir/ir.h"

namespace adjoin {

using PlaceSet = llvm::SparseBitVector<>;

/// A part of memory: an object, or one of its fields. All elements of an array are one place.
struct Place {
  enum class Origin : std::uint8_t { Allocation, Parameter, Global, Unknown };
  Origin origin = Origin::Allocation;
  /// The allocation's result, the root's argument, or the Global. Null for unknown memory.
  Value* owner = nullptr;
  const Type* type = nullptr;  // Without array extents. Null for bytes, which have no fields.
  int parent = -1;             // The record that it is a field of.
  bool is_array = false;       // A pointer can step through it without leaving it.
  bool is_indirect = false;    // The caller reaches it through a pointer stored in a parameter.
  bool is_in_entry = false;    // It is an entry of a map, or a part of one.
  bool is_base = false;
  std::vector<unsigned> fields{};
  int buffer = -1;     // Of a vector: the elements that it starts with.
  PlaceSet targets{};  // What a pointer stored here may point to; of a vector, its elements.
};

/// Whether it is a pointer or a vector that leads to floating data, so that its shadow has a shape.
inline bool holds_structure(const Place& place) {
  return place.type && (place.type->is_pointer() || place.type->is_vector()) &&
         reaches_floats(place.type);
}

/// Whether `operand` is a handle that `call` does not follow, as the library's own rules list all
/// the numbers that their functions touch.
inline bool is_only_named(const Value* operand, const Op& call) {
  return operand->type->is_handle() && call.external->rule && call.external->rule->in_library;
}

/// Where each pointer of a program may point. Field-sensitive; insensitive to flow and to calls.
///
/// Arguments of the root are separate objects unless they share an overlap group. Pointers stored
/// within one argument may point anywhere in it that has their type.
class PointsTo {
 public:
  /// The place that stands for all state that only opaque code can see.
  static constexpr unsigned world = 0;

  explicit PointsTo(const Program& program);

  const Place& operator[](unsigned place) const { return places_[place]; }
  std::size_t size() const { return places_.size(); }
  const PlaceSet& targets(const Value* pointer) const;
  /// What a load or store through `pointer` may touch: the targets and their fields.
  PlaceSet accessed(const Value* pointer) const;
  /// That, and the elements of every vector in it.
  PlaceSet owned(const Value* pointer) const;
  PlaceSet owned(const PlaceSet& places) const { return expand(places, Follow::Vectors); }
  /// That, and all that the pointers in it lead to.
  PlaceSet reachable(const Value* pointer) const;
  /// What opaque code may reach without being handed it: mutable globals, and what it was handed.
  const PlaceSet& exposed() const { return exposed_; }
  /// What else it may read, having been handed it as const.
  const PlaceSet& observed() const { return observed_; }
  /// The part of `reachable` that opaque code may change, given a pointer of this type.
  PlaceSet writable(const Value* pointer, const Type* given_as) const;

 private:
  enum class Follow : std::uint8_t { Fields, Vectors, Pointers };
  unsigned add_place(const Type* type, const Place& like, std::map<const Type*, unsigned>& open);
  unsigned add_object(const Type* type, Place::Origin origin, Value* owner);
  void connect_stored_pointers(unsigned first, Place::Origin origin);
  void add_parameters(const Function& root);
  void add_source(Op& op);
  void propagate(const Op& op);
  void propagate_cast(const Op& op);
  void propagate_opaque(const Op& op);
  void propagate_entries(const Op& op);
  void add_entries(unsigned map, Place entry, std::map<const Type*, unsigned>& open);
  /// The place reached by going up from `id` for as long as `leaves` allows.
  unsigned enclosing(unsigned id, llvm::function_ref<bool(const Place&)> leaves) const;
  PlaceSet whole_objects(const Value* pointer) const;
  void flow(const Value* from, const Value* to);
  void add(PlaceSet& to, const PlaceSet& from) { changed_ |= (to |= from); }
  void expand(unsigned place, Follow follow, PlaceSet& into) const;
  PlaceSet expand(const PlaceSet& places, Follow follow) const;

  std::deque<Place> places_;
  std::map<const Value*, PlaceSet> values_;
  std::map<std::string, unsigned> globals_;
  std::map<std::pair<const Type*, const Type*>, unsigned> local_entries_;
  std::map<Channel, PlaceSet> pushed_;
  PlaceSet exposed_, observed_;
  unsigned unknown_ = 0;
  bool changed_ = false;
};

}  // namespace adjoin

#include "transpiler/derive/lane_types.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <deque>

namespace adjoin {
namespace {

/// Types outlive the program that they were made for, as another may import its functions.
Type& new_type(Type::Kind kind) {
  static std::deque<Type> types;
  types.emplace_back().kind = kind;
  return types.back();
}

std::string new_name(const Type* record, const Request& request) {
  llvm::StringRef stem = llvm::StringRef(record->name).split('<').first;
  stem = stem.substr(stem.rfind(':') + 1);
  stem.consume_front("Adjoin");
  static std::map<std::string, int> uses;
  const std::string name = "Adjoin" + stem.str() + "Lanes";
  const int number = ++uses[name];
  const std::string numbered = number == 1 ? name : name + std::to_string(number);
  return request.is_global(numbered) ? new_name(record, request) : numbered;
}

/// Whether a batched record has this member. A tensor's shape has no lanes, but its shadows keep
/// it.
auto is_kept_in(const Type* record) {
  return [record](const Field& field) {
    return record->is_tensor || field.access == Field::Access::Extent ||
           (reaches_floats(field.type) && !without_extents(field.type)->is_opaque());
  };
}

}  // namespace

LaneTypes::LaneTypes(const Entry& entry) : request_(entry.request), width_(request_.width) {
  for (const auto& [shadow, requested] : llvm::zip(entry.shadows, request_.parameters))
    if (shadow) add_parameter(shadow->type, requested.batched_type);
  if (entry.result_shadow) add_parameter(entry.result_shadow->type, request_.result.batched_type);
  check_overlaps(entry);
}

/// Shadows can share memory as their primals do only if they put the lanes in the same place.
void LaneTypes::check_overlaps(const Entry& entry) const {
  std::map<int, const Type*> layouts;  // The complex type of each group, or null for reals.
  for (const auto& [shadow, requested] : llvm::zip(entry.shadows, request_.parameters)) {
    if (!shadow || requested.declared.overlap_group < 0 || !shadow->type->is_pointer()) continue;
    const Type* element = without_extents(shadow->pointee());
    if (!element->is_float() && !element->is_complex) continue;
    const Type* layout = element->is_complex ? element : nullptr;
    if (layouts.try_emplace(requested.declared.overlap_group, layout).first->second == layout)
      continue;
    throw InputError(
        requested.declared.location,
        "under a width, reals and complex numbers cannot overlap, as their lanes lie differently",
        {{nullptr, "pass one array, and view it as the other type inside the function"}});
  }
}

void LaneTypes::add_parameter(const Type* narrow, const Type* wide) {
  if (!reaches_floats(narrow) || narrow->is_real()) return;
  const bool is_container = wide ? wide->lane != narrow
                                 : !(narrow->is_record() || narrow->entry) || wraps_array(narrow) ||
                                       narrow->span_extent || narrow->is_tensor;
  if (!is_container || narrow->is_lanes()) {
    stacked_.insert(narrow);
    return;
  }
  if (wide && (narrow->is_vector() || narrow->is_record())) declared_[narrow] = wide;
  if (narrow->element) add_parameter(narrow->element, wide ? wide->element : nullptr);
  for (const auto& [i, field] : llvm::enumerate(narrow->fields))
    add_parameter(field.type, wide ? wide->fields[i].type : nullptr);
}

const Type* LaneTypes::widen(const Type* type) {
  if (type->is_float() || is_stacked(type)) return lanes_of(type, width_);
  if (type->is_pointer()) return pointer_to(widen(type->element), type->points_to_const);
  if (type->is_array()) return array_of(widen(type->element), type->length);
  if (type->entry && type->entry->shadows.get() == type) return entry_shadows(widen(type->entry));
  if ((!type->is_vector() && !type->is_record()) || !reaches_floats(type)) return type;
  for (const auto* known : {&declared_, &made_})
    if (const auto found = known->find(type); found != known->end()) return found->second;
  if (type->is_record()) return interleave(type);

  const Type* element = widen(type->element);
  // The element may contain this very vector.
  if (made_.contains(type)) return made_[type];
  Type& vector = new_type(Type::Kind::Vector);
  vector.is_buffer = type->is_buffer;
  vector.name = vector_name(element, vector.is_buffer);
  vector.size = type->size;
  vector.element = element;
  vector.is_plain = vector.cleans_itself = element->cleans_itself;
  return made_[type] = &vector;
}

const Type* LaneTypes::interleave(const Type* record) {
  Type& wide = new_type(Type::Kind::Record);
  made_[record] = &wide;
  wide.is_mirror = !wraps_array(record);
  if (wide.is_mirror) wide.name = new_name(record, request_);
  wide.size = record->size * width_;
  wide.is_tensor = record->is_tensor;
  std::vector<Field> fields;
  for (const Field& field : llvm::make_filter_range(record->fields, is_kept_in(record))) {
    fields.push_back({field.name.empty() ? "part" + std::to_string(fields.size()) : field.name,
                      widen(field.type),
                      wide.is_mirror ? Field::Access::Member : Field::Access::Elements});
    wide.is_plain &= fields.back().type->is_plain;
    wide.relocates &= fields.back().type->relocates;
    wide.cleans_itself &= fields.back().type->cleans_itself;
  }
  wide.fields = fields;
  if (!wide.is_mirror) {
    wide.name = "std::array<" + spell(fields[0].type->element) + ", " +
                std::to_string(fields[0].type->length) + ">";
  }
  return &wide;
}

std::optional<std::int64_t> LaneTypes::field_index(const Type* record, std::int64_t index) const {
  if (declared_.contains(record) || !reaches_floats(record)) return index;
  if (!is_kept_in(record)(record->fields[index])) return std::nullopt;
  return std::count_if(record->fields.begin(), record->fields.begin() + index, is_kept_in(record));
}

bool LaneTypes::has_stacked_part(const Type* type) const {
  type = without_extents(type);
  return is_stacked(type) || llvm::any_of(type->fields, [&](const Field& field) {
           return has_stacked_part(field.type);
         });
}

bool LaneTypes::keeps_cast(const Type* from, const Type* to) const {
  if (from->is_void() || to->is_void()) return true;
  const Type* scalar = uniform_scalar(from);
  return scalar && scalar->is_float() && scalar == uniform_scalar(to) && !has_stacked_part(from) &&
         !has_stacked_part(to);
}

}  // namespace adjoin

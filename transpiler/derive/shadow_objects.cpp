#include "transpiler/derive/shadow_objects.h"

namespace adjoin {
namespace {

using Visit = llvm::function_ref<void(const Builder&, llvm::ArrayRef<Value*>)>;

/// Walks objects of one shape together. `visit` sees each part of kind `wanted`, and each vector on
/// the way to one before its elements. The first object gives the sizes.
void for_each_part(const Builder& builder, llvm::ArrayRef<Value*> objects,
                   llvm::ArrayRef<Type::Kind> wanted, Visit visit, int depth = 0) {
  const Type* type = objects[0]->pointee();
  const auto is_wanted = [&](const Type* part) {
    return reaches_floats(part) &&
           llvm::any_of(wanted, [&](Type::Kind kind) { return contains(part, kind); });
  };
  if (!is_wanted(type)) return;
  if (depth > 16)
    throw InputError(
        builder.location,
        "a parameter or result of the recursive type '" + type->name + "' is not supported",
        {{nullptr, "pass its numbers in a flat array or vector"}});
  const auto descend = [&](const Builder& where, auto part_of) {
    for_each_part(where, Values(llvm::map_range(objects, part_of)), wanted, visit, depth + 1);
  };
  if (type->is_scalar() || type->is_vector()) visit(builder, objects);
  for (std::size_t i = 0; i < type->fields.size(); ++i)
    descend(builder, [&](Value* object) { return builder.field(object, i); });
  if ((!type->is_array() && !type->is_vector()) || !is_wanted(type->element)) return;
  Value* count = type->is_array() ? constant(int_type(), static_cast<std::int64_t>(type->length))
                                  : builder.vector_size(objects[0]);
  builder.repeat(count, [&](const Builder& body, Value* i) {
    descend(body, [&](Value* object) {
      return body.offset(type->is_array() ? body.decay(object) : body.vector_data(object), i);
    });
  });
}

}  // namespace

Value* new_shadow(const Builder& builder, Value* primal, const std::string& name) {
  Value* shadow = builder.local(primal->pointee(), name, true);
  shadow->op->shadow = true;
  match_shape(builder, shadow, primal);
  return shadow;
}

void match_shape(const Builder& builder, Value* shadow, Value* primal) {
  for_each_part(
      builder, {primal, shadow}, Type::Kind::Vector,
      [](const Builder& b, llvm::ArrayRef<Value*> parts) {
        if (!parts[0]->pointee()->cleans_itself) {
          throw InputError(b.location,
                           "cannot make a shadow for a '" + parts[0]->pointee()->name +
                               "', whose elements have a destructor or copy constructor",
                           {{nullptr, "pass it by reference, list it, and do not resize it"}});
        }
        b.make(OpKind::VectorReserve,
               {parts[1], b.make(OpKind::VectorCapacity, {parts[0]}, size_type())->result()});
        b.make(OpKind::VectorResize, {parts[1], b.vector_size(parts[0])});
      });
}

void copy_shadow(const Builder& builder, Value* to, Value* from, Value* primal) {
  for_each_part(builder, {primal, to, from}, {Type::Kind::Float, Type::Kind::Pointer},
                [](const Builder& b, llvm::ArrayRef<Value*> parts) {
                  const Type* type = parts[0]->pointee();
                  if (type->is_pointer()) b.store(parts[1], b.load(parts[2]))->shadow = true;
                  if (type->is_float())
                    b.store(parts[1], b.linear(OpKind::Load, {parts[2]}, type))->linear = true;
                });
}

void seed_shadow(const Builder& builder, Value* shadow, Value* weights, Value* primal,
                 const std::string& function) {
  check_shape(builder, weights, primal, function);
  for_each_part(
      builder, {primal, shadow, weights}, {Type::Kind::Float, Type::Kind::Pointer},
      [](const Builder& b, llvm::ArrayRef<Value*> parts) {
        const Type* type = parts[0]->pointee();
        if (type->is_pointer())
          throw InputError(b.location,
                           "reverse mode cannot take a seed through a pointer in a result or "
                           "in a resized vector",
                           {{nullptr, "keep those numbers by value"}});
        if (type->is_float())
          b.make(OpKind::Seed, {b.linear(OpKind::Load, {parts[1]}, type), b.load(parts[2])})
              ->linear = true;
      });
}

void check_shape(const Builder& builder, Value* shadow, Value* primal,
                 const std::string& function) {
  auto check = std::make_shared<External>();
  check->text =
      "adjoin::check_size(\"" + function + "\", \"" + base_of(shadow)->name + "\", $0, $1)";
  check->operand_types = {size_type(), size_type()};
  check->reach = External::Reach::Arguments;
  check->inactive = true;
  for_each_part(
      builder, {primal, shadow}, Type::Kind::Vector,
      [&](const Builder& b, llvm::ArrayRef<Value*> parts) {
        b.make(OpKind::Opaque, {b.vector_size(parts[1]), b.vector_size(parts[0])})->external =
            check;
      });
}

}  // namespace adjoin

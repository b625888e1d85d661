#include "transpiler/derive/boundary.h"

#include "transpiler/derive/objects.h"
#include "transpiler/derive/shadow_objects.h"

namespace adjoin {

Boundary::Boundary(Program& program, const Entry& entry, const Activity& activity)
    : program_(program),
      entry_(entry),
      activity_(activity),
      memory_(activity.effects().points_to()),
      written_(activity.effects().of(program.root().body).writes) {}

Value* Boundary::enter(std::size_t i, Op* first) {
  Builder builder(first);
  builder.location = entry_.request.location;
  Value* argument = entry_.arguments[i];
  Value* shadow = entry_.shadows[i];
  if (llvm::is_contained(entry_.seeds.scratch, argument)) {
    if (!activity_.is_active(argument)) return nullptr;
    const bool is_pointer =
        program_.root().parameters[argument->index].passing == Parameter::Passing::Value;
    Value* length =
        is_pointer ? stated_length(program_, entry_.request, entry_.arguments, i, first) : nullptr;
    Value* own = new_shadow(builder, argument, program_.prefix() + argument->name, length);
    if (!is_pointer && argument->pointee()->span_extent) back_views(builder, own, argument);
    return own;
  }
  if (!shadow) return nullptr;
  if (argument->type->is_float()) {
    shadow->linear = shadow->type->is_float();
    return shadow->linear ? shadow : builder.linear(OpKind::Load, {shadow}, argument->type);
  }
  const bool is_array =
      shadow->type->is_pointer() &&
      program_.root().parameters[argument->index].passing == Parameter::Passing::Value;
  if (is_array && has_vectors(argument->pointee())) check_elements(builder, i);
  if (shadow->type->is_pointer()) return enter_object(builder, argument, shadow);
  shadow->linear = true;
  Value* copy = new_shadow(builder, argument, shadow->name);
  builder.store(copy, shadow)->linear = true;
  return copy;
}

/// Checks the vectors in an array whose length is stated, unless the primal may resize them.
void Boundary::check_elements(const Builder& builder, std::size_t i) {
  Value* argument = entry_.arguments[i];
  for (const unsigned id : memory_.owned(argument) & written_)
    if (memory_[id].buffer >= 0) return;
  Value* length = stated_length(program_, entry_.request, entry_.arguments, i, builder.position());
  if (!length) return;
  builder.repeat(length, [&](const Builder& body, Value* k) {
    check_shape(body, body.offset(entry_.shadows[i], k), body.offset(argument, k),
                entry_.request.name);
  });
}

Value* Boundary::enter_object(const Builder& builder, Value* argument, Value* shadow) {
  const Parameter& parameter = program_.root().parameters[argument->index];
  const std::string& function = entry_.request.name;
  // The primal may change an object that it takes by value, but the caller must not see that.
  const bool is_own_copy = parameter.passing == Parameter::Passing::Object &&
                           !argument->pointee()->is_strided_view &&
                           memory_.owned(argument).intersects(written_);
  // A copy constructor may have copied what the pointers lead to, and the shadow must not follow.
  if (parameter.passing == Parameter::Passing::Object && !argument->pointee()->cleans_itself &&
      (memory_.reachable(argument) - memory_.owned(argument)).intersects(written_)) {
    throw InputError(
        parameter.location,
        "cannot differentiate a class that owns memory, is passed by value and is changed",
        {{nullptr,
          "take '" + argument->name + "' by const reference, and copy it in the function"}});
  }
  if (is_own_copy || !same_shape(argument->type, shadow->type)) {
    if (parameter.passing == Parameter::Passing::Value)
      throw InputError(parameter.location,
                       "a pointer to views is not supported; pass one by reference");
    check_shape(builder, shadow, argument, function);
    Value* copy = new_shadow(builder, argument, shadow->name + "_copy");
    copy_shadow(builder, copy, shadow, argument);
    return copy;
  }
  PlaceSet reshaped;
  for (const unsigned id : memory_.reachable(argument) & written_)
    if (memory_[id].buffer >= 0 && memory_[id].origin == Place::Origin::Parameter &&
        (memory_[id].owner == argument || parameter.overlap_group >= 0) &&
        reaches_floats(memory_[id].type))
      reshaped.set(id);
  const PlaceSet reshapable = reshaped;
  if (!reshaped.empty() && parameter.overlap_group >= 0) {
    throw InputError(parameter.location,
                     "a vector that is resized cannot be listed in overlap(...)",
                     {{nullptr, "pass a copy of it as the other argument"}});
  }
  if (parameter.passing != Parameter::Passing::Value)
    enter_vectors(builder, argument, shadow, memory_.targets(argument), reshaped);
  if (parameter.passing == Parameter::Passing::Reference &&
      !memory_.owned(argument).intersects(reshapable))
    check_classes(builder, shadow, argument, function);
  if (!reshaped.empty() && entry_.seeds.reverse) {
    throw InputError(parameter.location,
                     "reverse mode cannot resize a vector that '" + argument->name +
                         "' reaches through a pointer or an array",
                     {{nullptr, "pass the vector, or the struct that holds it, by reference"}});
  }
  return shadow;
}

/// Prepares the vectors in `primal`, which is at `places`, and takes them out of `reshaped`.
void Boundary::enter_vectors(const Builder& builder, Value* primal, Value* shadow,
                             const PlaceSet& places, PlaceSet& reshaped) {
  const Type* type = primal->pointee();
  if (type->is_strided_view) return check_shape(builder, shadow, primal, entry_.request.name);
  if (type->is_modelled && has_extents(type)) {
    if (!memory_.owned(places).intersects(written_) ||
        (has_vectors(type) && !memory_.owned(places).intersects(reshaped)))
      return check_shape(builder, shadow, primal, entry_.request.name);
    for_each_extent(builder, {primal, shadow}, [](const Builder& b, llvm::ArrayRef<Value*> parts) {
      b.store(parts[1], b.load(parts[0]));
    });
  }
  if (type->is_tensor) {
    if (!memory_.owned(places).intersects(reshaped))
      return check_shape(builder, shadow, primal, entry_.request.name);
    if (has_late_seeds()) late_shapes_.emplace_back(primal, shape_of(builder, shadow));
    copy_extents(builder, shadow, primal);
  }
  for (std::size_t i = 0; i < type->fields.size(); ++i) {
    PlaceSet fields;
    for (const unsigned id : places) fields.set(memory_[id].fields[i]);
    enter_vectors(builder, builder.field(primal, i), builder.field(shadow, i), fields, reshaped);
  }
  if (type->is_record()) return;
  const PlaceSet inside = type->is_vector() ? memory_.owned(places) : PlaceSet();
  if (!inside.intersects(reshaped))
    return check_shape(builder, shadow, primal, entry_.request.name);
  reshaped.intersectWithComplement(inside);
  if (has_late_seeds()) {
    Value* seed = builder.local(type, "seed_" + base_of(primal)->name);
    builder.make(OpKind::VectorSwap, {seed, shadow});
    late_seeds_.push_back({primal, shadow, seed});
  }
  match_shape(builder, shadow, primal);
}

/// The caller of a pullback writes its seeds once the shadows have their exit shapes.
bool Boundary::has_late_seeds() const {
  return entry_.seeds.reverse && entry_.request.mode != Request::Mode::Pullback;
}

void Boundary::leave(Value* derivative) {
  const Request& request = entry_.request;
  Op* yield = program_.root().body.yield();
  Builder builder(yield);
  builder.location = request.location;
  for (const auto& [tensor, seed_shape] : late_shapes_)
    check_equal(builder, seed_shape, shape_of(builder, tensor), request.name,
                program_.prefix() + base_of(tensor)->name);
  for (const LateSeed& late : late_seeds_)
    seed_shadow(builder, late.shadow, late.seed, late.primal, request.name);
  Value* shadow = entry_.result_shadow;
  Op* pause = request.mode == Request::Mode::Pullback ? builder.make(OpKind::Pause, {}) : nullptr;
  if (entry_.seeds.result && request.result_type->is_float()) {
    if (request.is_reverse()) {
      Value* weight = !shadow                      ? constant(request.result_type, 1)
                      : shadow->type->is_pointer() ? builder.load(shadow)
                                                   : shadow;
      builder.make(OpKind::Seed, {derivative, weight})->linear = true;
    } else {
      builder.store(shadow, derivative)->linear = true;
    }
  } else if (entry_.seeds.result) {
    if (derivative->is_constant())
      throw InputError(request.location,
                       "cannot differentiate a result of type '" + request.result_type->name + "'",
                       {{nullptr, "return a number, a plain struct or a std::vector"}});
    if (request.is_reverse()) {
      seed_shadow(builder, derivative, shadow, yield->operand(0), request.name);
    } else {
      match_shape(builder, shadow, yield->operand(0));
      copy_shadow(builder, shadow, derivative, yield->operand(0));
    }
  }
  // A seed that is passed by value is gone when a pullback runs.
  if (pause && request.result.shadow.passing != Parameter::Passing::Reference)
    pause->move_before(yield);
  if (!request.returns_result) yield->set_operands({});
}

}  // namespace adjoin

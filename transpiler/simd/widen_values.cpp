// The two forms of a value, and the arithmetic that gives them.
#include <llvm/ADT/StringRef.h>

#include <cmath>

#include "transpiler/simd/widener.h"

namespace adjoin {
namespace {

/// The member of `adjoin::Mask` that does what `call` does, or nothing.
std::string member_for(const Op& call) {
  static constexpr std::string_view members[] = {
      "exp", "exp2", "expm1", "log",   "log2",  "log10", "log1p", "cbrt",  "sin",      "cos",
      "tan", "asin", "acos",  "atan",  "sinh",  "cosh",  "tanh",  "asinh", "acosh",    "atanh",
      "erf", "erfc", "pow",   "atan2", "hypot", "sqrt",  "fabs",  "fmax",  "copysign", "fmin"};
  const Type* type = call.result()->type;
  llvm::StringRef text = call.external->text;
  text.consume_front("::");
  text.consume_front("std::");
  if (!type->is_float() || !(text.consume_back("($0)") || text.consume_back("($0, $1)")) ||
      llvm::any_of(call.operands(), [&](const Value* operand) { return operand->type != type; }))
    return "";
  if (text == "abs") return "fabs";
  if (text == "adjoin::logistic" || text == "adjoin::log1p_exp")
    return text.rsplit(':').second.str();
  if (!llvm::is_contained(members, std::string_view(text))) text.consume_back("f");
  return llvm::is_contained(members, std::string_view(text)) ? text.str() : "";
}

Obstacle no_packs_of(const Value* value) {
  return {"a value of type '" + spell(value->type) + "' differs between iterations"};
}

}  // namespace

const Type* Widener::type_for(const Value* value) const {
  if (!variation_.varies(value)) return value->type;
  if (!has_packs(value->type)) throw Obstacle{no_packs_of(value)};
  return pack_of(value->type, widest_);
}

/// The pack for a value that varies, and the copy of any other.
Value* Widener::mapped(Value* value) {
  if (Value* known = values_.lookup(value)) return known;
  if (defined_inside(value, &loop_)) throw Obstacle{no_packs_of(value)};
  if (!variation_.is_private(value)) return value;
  const Values operands = mapped(value->op->operands());
  Value* address = private_address(*value->op, operands, Builder(wide_));
  return values_[value] = address;
}

Values Widener::mapped(llvm::ArrayRef<Value*> values) {
  Values all;
  for (Value* value : values) all.push_back(mapped(value));
  return all;
}

void Widener::set(const Value* original, Value* replacement) {
  if (!replacement->is_constant() && defined_inside(replacement, wide_)) {
    replacement->inherit_name(original);
    replacement->linear = original->linear;
  }
  values_[original] = replacement;
}

Value* Widener::as_pack(Value* value, const Builder& builder) const {
  if (number_in(value->type)) return value;
  const Type* type = pack_of(value->type, widest_);
  if (value->is_constant() && type->is_lanes()) return zero(type);
  return builder.make(OpKind::Cast, {value}, type)->result();
}

Value* Widener::assignable(Value* value, const Builder& builder) const {
  return value->type->is_lanes() ? as_pack(value, builder) : value;
}

Value* Widener::part_of(Value* pack, const Lane& lane) const {
  return pack_function(lane.builder, "",
                       pack->type->is_lanes() ? "adjoin::unpack($0, $1)" : lane_of_pack,
                       {pack, lane.number}, number_in(pack->type));
}

Value* Widener::select(Value* mask, Value* here, Value* elsewhere, const Builder& builder) const {
  const Type* type = number_in(here->type) ? here->type : pack_of(here->type, widest_);
  if (const Op* negation = mask->defined_by(OpKind::Not))
    return select(negation->operand(0), elsewhere, here, builder);
  const bool has_zeros =
      elsewhere->is_zero() && !std::signbit(elsewhere->real) && !elsewhere->type->is_bool();
  Value* result =
      has_zeros ? pack_function(builder, "", only_in_mask, {mask, here}, type)
                : pack_function(builder, "", "$0.select($1, $2)", {mask, here, elsewhere}, type);
  result->linear = here->linear;
  return result;
}

void Widener::widen_expression(const Op& op, const Scope& scope) {
  if (op.results.empty() || !variation_.varies(op.result())) {
    const Values operands = mapped(op.operands());
    if (op.is_address() && variation_.is_private(op.result())) {
      values_[op.result()] = private_address(op, operands, scope.builder);
    } else if (Op* copy = scope.builder.make_like(op, operands); !op.results.empty()) {
      values_[op.result()] = copy->result();
    }
  } else if (has_packs(op.result()->type)) {
    Value* pack = vector_form(op, scope);
    if (pack && llvm::any_of(op.operands(), [&](Value* v) { return values_.lookup(v) == pack; }))
      values_[op.result()] = pack;
    else
      set(op.result(), pack ? pack : gather(op, scope));
  } else if (!is_repeated_in_lanes(op)) {
    throw Obstacle{no_packs_of(op.result())};
  }
}

/// Null if the lanes must take turns.
Value* Widener::vector_form(const Op& op, const Scope& scope) {
  if (!op.is_pure() ||
      !llvm::all_of(op.operands(), [](const Value* v) { return has_packs(v->type); }))
    return nullptr;
  const Builder& builder = scope.builder;
  const Type* number = op.result()->type;
  const Type* type = type_for(op.result());
  Values operands = mapped(op.operands());
  const Type* given = op.operand(0)->type;
  if (op.is(OpKind::Opaque)) {
    const std::string member = member_for(op);
    is_routine_ &= is_cheap_math(op);
    if (member.empty() || plan_.compared_functions.contains(op.external->name)) return nullptr;
    const char* list = operands.size() == 1 ? "($1)" : "($1, $2)";
    operands.insert(operands.begin(), scope.mask);
    return pack_function(builder, member, "$0." + member + list, operands, type);
  }
  if (op.is(OpKind::Select) && variation_.varies(op.operand(0))) {
    is_routine_ = false;
    return select(operands[0], operands[1], operands[2], builder);
  }
  if (op.is(OpKind::Cast) && given->is_bool())
    return select(operands[0], constant(number, 1), zero(number), builder);
  if (op.is(OpKind::Cast) && number->is_bool())
    return builder.make(OpKind::Ne, {operands[0], zero(given)}, type)->result();
  if (op.is(OpKind::StopGradient)) return operands[0];
  for (std::size_t i = 0; i < operands.size() && (op.is(OpKind::Add) || op.is(OpKind::Sub)); ++i) {
    if (!operands[i]->is_constant() || !variation_.varies(op.operand(i))) continue;
    // It is the first term of one of the loop's sums.
    return op.is(OpKind::Add)
               ? as_pack(operands[1 - i], builder)
               : builder.make(OpKind::Neg, {as_pack(operands[1], builder)}, type)->result();
  }
  const bool may_trap = (op.is(OpKind::Div) && number->is_int()) || op.is(OpKind::Rem) ||
                        op.is(OpKind::Shl) || op.is(OpKind::Shr);
  const bool is_arithmetic = op.kind <= OpKind::Cast && !(op.is_comparison() && given->is_bool());
  if (may_trap || !is_arithmetic) return nullptr;
  if (op.strong || (op.is(OpKind::Select) && number->is_bool()))
    for (Value*& operand : llvm::drop_begin(operands, op.strong ? 0 : 1))
      operand = as_pack(operand, builder);
  const bool scales = (op.is(OpKind::Mul) || op.is(OpKind::Div)) && !op.strong;
  for (const auto& [i, operand] : llvm::enumerate(operands)) {
    // The emitter leaves out the Broadcast of a factor, which so needs no conversion.
    const Op* spread = operand->defined_by(OpKind::Broadcast);
    if (scales && spread && spread->operand(0)->type->is_float() &&
        !op.operand(1 - i)->defined_by(OpKind::Broadcast)) {
      operand = builder.make_like(*spread, spread->operands())->result();
      operand->type = type;
      operand->declared = false;
    }
    operand = assignable(operand, builder);
  }
  Op* copy = builder.make_like(op, operands);
  copy->result()->type = type;
  return copy->result();
}

/// Whether each lane computes `op` for itself, where it could take its part of a pack.
bool Widener::is_repeated_in_lanes(const Op& op) const {
  if (op.results.size() != 1 || !op.regions.empty()) return false;
  if (op.is(OpKind::Neg)) return true;
  const auto is_index = [](const Value* v) { return v->type->is_int() || v->type->is_pointer(); };
  if (!is_index(op.result())) return false;
  if (op.is_read())
    return plan_.stable_reads.contains(&op) && !variation_.is_private(op.operand(0));
  return op.is_pure() &&
         (!fits_in_pack(op.result()->type) || llvm::all_of(op.operands(), is_index));
}

Value* Widener::in_lane(Value* value, Lane& lane) {
  if (Value* known = lane.values.lookup(value)) return known;
  if (!variation_.varies(value)) return mapped(value);
  const Builder& builder = lane.builder;
  Value* own = nullptr;
  if (value == loop_.body().argument(0))
    own = builder.add(wide_->body().argument(0), builder.cast(lane.number, value->type));
  else if (!value->op || !is_repeated_in_lanes(*value->op))
    own = part_of(mapped(value), lane);
  else if (Op* copy = copy_in_lane(*value->op, lane))
    own = copy->result();
  else
    return lane.values.lookup(value);
  return lane.values[value] = own;
}

/// Returns null if no operation was needed. The lane then knows its result in any case.
Op* Widener::copy_in_lane(const Op& op, Lane& lane) {
  Values operands;
  for (Value* operand : op.operands()) operands.push_back(in_lane(operand, lane));
  if (op.is_address() && variation_.is_private(op.result())) {
    lane.values[op.result()] = private_address(op, operands, lane.builder);
    return nullptr;
  }
  Op* copy = lane.builder.make_like(op, operands);
  copy->backward = lane.builder.backward;
  if (op.results.empty()) return copy;
  copy->location = lane.builder.location;
  copy->result()->declared &= lane.number->is_constant();
  lane.values[op.result()] = copy->result();
  return copy;
}

Op* Widener::lane_loop(Hint kind, const Scope& scope) const {
  Op* loop = scope.builder.make_for(zero(int_type()), zero(int_type()), "lane");
  make_hint(scope.builder.at(loop->body()), kind, scope.mask);
  return loop;
}

Value* Widener::gather(const Op& op, const Scope& scope) {
  const Type* number = op.result()->type;
  Op* loop = lane_loop(Hint::Gather, scope);
  loop->add_carried(zero(number));
  loop->carried(0)->type = loop->result()->type = type_for(op.result());
  Lane lane{scope.builder.at(loop->body()), loop->body().argument(0)};
  lane.builder.location = nullptr;
  Value* own = copy_in_lane(op, lane)->result();
  if (op.is(OpKind::Load) && variation_.is_private(op.operand(0))) {
    own->type = loop->result()->type;
    own = part_of(own, lane);
  }
  loop->body().yield()->set_operand(0, own);
  return loop->result();
}

}  // namespace adjoin

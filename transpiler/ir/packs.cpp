#include "transpiler/ir/packs.h"

#include <map>

namespace adjoin {
namespace {

constexpr std::uint64_t pack_bytes = 64;  // At most.

std::map<const Type*, const Type*>& numbers() {
  static std::map<const Type*, const Type*> by_pack;
  return by_pack;
}

Type& named(const std::string& name, Type::Kind kind) {
  static std::map<std::string, Type> types;
  Type& type = types[name];
  type.kind = kind;
  type.name = name;
  type.header = packs_header;
  type.size = pack_bytes;
  return type;
}

std::string arguments(const Type* number, const Type* widest) {
  return "<" + number->name + (number == widest ? "" : ", " + widest->name) + ">";
}

}  // namespace

bool fits_in_pack(const Type* number) {
  const bool is_number = (number->is_float() || number->is_int()) && !number->is_enum &&
                         !number->name.starts_with("char") && number->name != "wchar_t";
  return builtin_type(number->name) == number &&
         (number->is_bool() || (is_number && (number->size == 4 || number->size == 8)));
}

bool has_packs(const Type* type) {
  constexpr std::uint64_t widest_lanes =
      128;  // In bytes. Wider ones fill the registers by themselves.
  return type->is_lanes()
             ? type->is_real() && type->size <= widest_lanes && fits_in_pack(without_lanes(type))
             : fits_in_pack(type);
}

const Type* pack_of(const Type* number, const Type* widest) {
  if (number->is_lanes()) {
    const Type* lanes = lanes_of(pack_of(number->lane, widest), number->length);
    numbers()[lanes] = number;
    return lanes;
  }
  Type& pack = number->is_bool()
                   ? named("adjoin::Mask" + arguments(widest, widest), Type::Kind::Int)
                   : named("adjoin::Pack" + arguments(number, widest), number->kind);
  pack.is_signed = number->is_signed;
  numbers()[&pack] = number;
  return &pack;
}

const Type* tile_of(const Type* number, const Type* widest) {
  Type& tile = named("adjoin::Tile" + arguments(number, widest), Type::Kind::Record);
  if (tile.fields.empty())
    tile.fields = {{"rows", array_of(pack_of(number, widest), 1), Field::Access::Elements}};
  return &tile;
}

const Type* stencil_of(const Type* number, const Type* widest, bool reversed) {
  const std::string name = reversed ? "adjoin::ReversedStencil" : "adjoin::Stencil";
  return &named(name + arguments(number, widest), Type::Kind::Opaque);
}

const Type* columns_of(const Type* number, std::size_t length, const Type* widest) {
  return &named("std::array<" + pack_of(number, widest)->name + ", " + std::to_string(length) + ">",
                Type::Kind::Descriptor);
}

const Type* rows_of(const Type* number, std::size_t length, const Type* widest) {
  const std::string wider = number == widest ? "" : ", " + widest->name;
  return &named("adjoin::Rows<" + number->name + ", " + std::to_string(length) + wider + ">",
                Type::Kind::Descriptor);
}

const Type* number_in(const Type* type) {
  const auto found = numbers().find(type);
  return found == numbers().end() ? nullptr : found->second;
}

bool is_pack_access(const Op& op) {
  return op.is_access() && op.operands().size() > (op.is(OpKind::Load) ? 1U : 2U);
}

bool is_column(const Op& op) {
  return op.is(OpKind::Opaque) && op.operands().size() == 1 &&
         op.operand(0)->type->is_descriptor() && op.operand(0)->type->header == packs_header;
}

bool handles_packs(const Op& op) {
  const auto is_pack = [](const auto& value) {
    return without_lanes(value->type->is_pointer() ? value->pointee() : value->type)->header ==
           packs_header;
  };
  return llvm::any_of(op.operands(), is_pack) || llvm::any_of(op.results, is_pack);
}

const Op* pack_hint_of(const Op& op) {
  const Op* first = op.is(OpKind::For) ? op.body().front() : nullptr;
  const bool is_one =
      first && first->is(OpKind::Hint) && first->index >= static_cast<std::int64_t>(Hint::InLanes);
  return is_one ? first : nullptr;
}

namespace {

Op* make_call(const Builder& builder, std::string name, std::string text,
              llvm::ArrayRef<Value*> operands, const Type* result, External::Reach reach) {
  auto external = std::make_shared<External>();
  external->name = std::move(name);
  external->text = std::move(text);
  external->header = packs_header;
  external->reach = reach;
  external->throws = false;
  for (const Value* operand : operands) external->operand_types.push_back(operand->type);
  Op* op = builder.make(OpKind::Opaque, operands, result);
  op->external = std::move(external);
  return op;
}

}  // namespace

Value* pack_function(const Builder& builder, std::string name, std::string text,
                     llvm::ArrayRef<Value*> operands, const Type* result) {
  return make_call(builder, std::move(name), std::move(text), operands, result,
                   External::Reach::Nothing)
      ->result();
}

Op* pack_call(const Builder& builder, std::string name, std::string text,
              llvm::ArrayRef<Value*> operands, const Type* result) {
  return make_call(builder, std::move(name), std::move(text), operands, result,
                   External::Reach::Arguments);
}

}  // namespace adjoin

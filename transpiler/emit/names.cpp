#include "transpiler/emit/names.h"

#include <llvm/ADT/StringExtras.h>

#include "transpiler/analysis/effects.h"
#include "transpiler/emit/code_text.h"
#include "transpiler/ir/packs.h"

namespace adjoin {
namespace {

bool is_keyword(const std::string& name) {
  static constexpr llvm::StringLiteral keywords =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t"
      " char16_t char32_t class co_await co_return co_yield compl concept const const_cast"
      " consteval constexpr constinit continue decltype default delete do double dynamic_cast"
      " else enum explicit export extern false float for friend goto if inline int long mutable"
      " namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
      " register reinterpret_cast requires return short signed sizeof static static_assert"
      " static_cast struct switch template this thread_local throw true try typedef typeid"
      " typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq ";
  return keywords.contains(" " + name + " ");
}

bool is_users(const Value* value) {
  return value->declared || (value->argument_of && value->argument_of->function);
}

/// What the memory behind `pointer` is called.
std::string memory_name(const Value* pointer) {
  const Op* op = pointer->op;
  if (!pointer->name.empty() || !op) return as_identifier(pointer->name);
  if (op->is(OpKind::Global)) return op->text.ends_with('"') ? "text" : as_identifier(op->text);
  if (op->is(OpKind::Field)) {
    const Field& field = op->operand(0)->pointee()->fields[op->index];
    const std::string owner = memory_name(op->operand(0));
    if (field.access == Field::Access::Elements || field.access == Field::Access::Base)
      return owner;
    if (field.access == Field::Access::Part && (op->index == 0 || field.name == "storage"))
      return owner;
    if (field.access == Field::Access::Part || field.access == Field::Access::Extent)
      return as_identifier(owner + "_" + field.name);
    if (field.access == Field::Access::Accessor && !owner.empty())
      return op->index == 0 && op->operand(0)->pointee()->is_tensor ? owner
                                                                    : owner + "_" + field.name;
    return (owner.starts_with("d_") ? "d_" : "") + as_identifier(field.name);
  }
  return op->is_address() || op->is_read() || op->is(OpKind::Cast) ? memory_name(op->operand(0))
                                                                   : "";
}

std::string joined(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : as_identifier(first + "_" + second);
}

/// "_1_0" for the address of `m[1][0]`. Empty unless the last subscript is a number.
std::string subscripts_of(const Value* pointer) {
  const auto is_numbered = [](const Op* op) {
    return op && op->is(OpKind::Offset) && op->operand(1)->is_constant() &&
           op->operand(1)->integer >= 0;
  };
  const bool is_first = !is_numbered(pointer->op);
  if (is_first && !pointer->defined_by(OpKind::Decay) && llvm::none_of(pointer->users, is_numbered))
    return "";
  const std::string last = "_" + std::to_string(is_first ? 0 : pointer->op->operand(1)->integer);
  const Op* decay = (is_first ? pointer : pointer->op->operand(0))->defined_by(OpKind::Decay);
  const Value* row = decay ? decay->operand(0) : nullptr;
  while (row && is_field(row, Field::Access::Elements)) row = row->op->operand(0);
  return row && row->name.empty() ? subscripts_of(row) + last : last;
}

std::string loaded_name(const Value* pointer) {
  const std::string memory = memory_name(pointer);
  if (memory.empty() || pointer->defined_by(OpKind::Field)) return memory;
  if (const std::string numbers = subscripts_of(pointer); !numbers.empty())
    return joined(memory, numbers.substr(1));
  const Op* offset = pointer->defined_by(OpKind::Offset);
  const Value* index = offset ? offset->operand(1) : nullptr;
  if (index && index->defined_by(OpKind::Cast)) index = index->op->operand(0);
  const bool is_letter = index && !index->name.empty() && index->name.size() <= 2;
  return joined(memory, is_letter ? index->name : "value");
}

std::string described_name(const Op& op) {
  switch (op.kind) {
    case OpKind::Load:
      return loaded_name(op.operand(0));
    case OpKind::VectorData:
      return joined(memory_name(op.operand(0)), "data");
    case OpKind::VectorSize:
      return joined(memory_name(op.operand(0)), "size");
    case OpKind::Local:
      if (op.result()->pointee()->is_complex && op.counts().empty()) return "z";
      return op.result()->pointee() == tape_type() ? "tape" : "temporary";
    case OpKind::For: {
      const Op* hint = pack_hint_of(op);
      const Op* each = hint && is_hint(*hint, Hint::Gather) ? op.next(0)->op : nullptr;
      return each ? described_name(*each) : "";
    }
    case OpKind::Pop:
      return "saved";
    case OpKind::Allocate:
    case OpKind::TapeAllocate:
      return "buffer";
    case OpKind::Call:
    case OpKind::Opaque: {
      if (op.external && (!op.external->is_postfix || op.external->name.empty())) return "";
      if (op.external && (op.result()->type->is_descriptor() || is_shape_query(op)))
        return op.external->name;
      const std::string callee = as_identifier(op.external ? op.external->name : op.callee->name);
      const bool has_named_argument = op.operands().size() == 1 && !op.operand(0)->name.empty();
      return joined(callee, has_named_argument ? op.operand(0)->name : "value");
    }
    default:
      return "";
  }
}

bool is_subscript(const Value* value) {
  return llvm::any_of(value->users, [](const Op* user) {
    return user->is(OpKind::Offset) || (user->is(OpKind::Cast) && is_subscript(user->result()));
  });
}

std::string invented_name(const Value* value) {
  if (std::string name = value->op ? described_name(*value->op) : ""; !name.empty()) return name;
  if (value->type->is_bool() || number_in(value->type) == bool_type()) return "condition";
  if (value->type->is_pointer()) return value->pointee() == tape_type() ? "tape" : "p";
  if (value->type->is_int()) return is_subscript(value) ? "index" : "m";
  return value->linear ? "d_t" : "t";
}

}  // namespace

std::string as_identifier(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (llvm::isAlpha(c) || !llvm::isASCII(c) || (llvm::isDigit(c) && !name.empty()))
      name += c;
    else if (!name.empty() && name.back() != '_')
      name += '_';
  }
  if (name.ends_with('_') && !text.ends_with('_')) name.pop_back();
  return name;
}

Names::Names(const Function& function, IsReserved is_reserved)
    : is_reserved_(std::move(is_reserved)) {
  mentioned_ = {"member_of"};
  std::set<const Type*> types;
  const auto note = [&](const auto& values) {
    for (const auto& value : values) {
      if (is_users(value.get())) users_.insert(value->name);
      if (types.insert(value->type).second) collect_identifiers(spell(value->type), mentioned_);
    }
  };
  note(function.body.arguments);
  walk(function.body, [&](Op& op) {
    note(op.results);
    for (const auto& region : op.regions) note(region->arguments);
    if (is_external(op)) collect_identifiers(op.external->text, mentioned_);
    if (op.is(OpKind::Global)) collect_identifiers(op.text, mentioned_);
  });
}

std::string Names::take(const Value* value) {
  std::string wanted = value->name == "this" ? "self" : as_identifier(value->name);
  if (value->name == "d_this") wanted = "d_self";
  const Op* loop = value->argument_of ? value->argument_of->parent : nullptr;
  const bool is_index = loop && loop->is(OpKind::For) && value->index == 0;
  if (is_index && (wanted.empty() || (wanted == "i" && !value->declared))) {
    for (const char* letter : {"i", "j", "k", "l"})
      if (is_free(letter, true)) return take(letter, true);
    return take("i");
  }
  if (wanted.empty()) return take(invented_name(value));
  return take(wanted, true);
}

std::string Names::take(const std::string& wanted, bool is_users) {
  const bool ends_in_digit = llvm::isDigit(wanted.back());
  std::string name = wanted;
  for (int number = 2; !is_free(name, is_users && name == wanted); ++number)
    name = wanted + (ends_in_digit ? "_" : "") + std::to_string(number);
  visible_.insert(name);
  stack_.push_back(name);
  return name;
}

bool Names::is_free(const std::string& name, bool is_users) const {
  return !visible_.contains(name) && !mentioned_.contains(name) &&
         (is_users || !users_.contains(name)) && !is_keyword(name) && !is_reserved_(name);
}

Names::Scope::~Scope() {
  for (; names_.stack_.size() > outer_; names_.stack_.pop_back())
    names_.visible_.erase(names_.stack_.back());
}

}  // namespace adjoin

#include "transpiler/ir/print.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

namespace adjoin {
namespace {

std::string quoted(llvm::StringRef text) {
  std::string out;
  llvm::raw_string_ostream stream(out);
  llvm::printEscapedString(text, stream);
  return '"' + out + '"';
}

class Printer {
 public:
  std::string print(const Program& program) {
    for (const auto& function : program.functions)
      functions_[function.get()] = unique(function->name, function_counts_);
    for (const auto& function : program.functions) print(*function);
    return definitions() + text_;
  }

 private:
  static std::string unique(const std::string& name, llvm::StringMap<int>& counts) {
    std::string stem;
    for (const char c : name) stem += llvm::isAlnum(c) ? c : '_';
    const int count = counts[stem]++;
    return count == 0 && !stem.empty() ? stem : stem + "." + std::to_string(count);
  }

  std::string type(const Type* t) {
    if (t->is_pointer()) return (t->points_to_const ? "cptr<" : "ptr<") + type(t->element) + ">";
    if (t->is_array()) return "array<" + type(t->element) + ", " + std::to_string(t->length) + ">";
    if (builtin_type(t->name) == t)
      return llvm::all_of(t->name, llvm::isAlpha) ? t->name : quoted(t->name);
    named_.insert(t);
    return "!" + std::to_string(llvm::find(named_, t) - named_.begin());
  }

  std::string definitions() {
    std::string out;
    for (std::size_t i = 0; i < named_.size(); ++i) {  // Grows as fields name further types.
      const Type* t = named_[i];
      const char* kind = t->is_record()   ? "record"
                         : t->is_vector() ? "vector"
                         : t->is_int()    ? "enum"
                                          : "opaque";
      out +=
          "type " + type(t) + " = " + kind + " " + quoted(t->name) + " " + std::to_string(t->size);
      if (t->is_int() && !t->is_signed) out += " unsigned";
      if (t->is_vector()) out += " " + type(t->element);
      for (const Field& field : t->fields)
        out += " " + quoted(field.name) + ": " + type(field.type);
      out += "\n";
    }
    return out;
  }

  std::string use(const Value* value) {
    if (!value->is_constant()) {
      auto [entry, is_new] = values_.try_emplace(value);
      if (is_new) entry->second = "%" + unique(value->name, value_counts_);
      return entry->second;
    }
    std::string number = std::to_string(value->integer);
    if (value->type->is_float()) {
      number.clear();
      llvm::raw_string_ostream(number) << llvm::format("%.21Lg", value->real);
    }
    return number + ": " + type(value->type);
  }

  std::string define(const std::vector<std::unique_ptr<Value>>& values) {
    std::vector<std::string> parts;
    for (const auto& value : values)
      parts.push_back(use(value.get()) + ": " + (value->linear ? "linear " : "") +
                      type(value->type));
    return llvm::join(parts, ", ");
  }

  void print(const Function& function) {
    value_counts_.clear();
    text_ += "func @" + functions_[&function];
    print(function.body, "");
    text_ += "\n";
  }

  void print(const Region& region, const std::string& indent) {
    if (!region.arguments.empty()) text_ += " (" + define(region.arguments) + ")";
    text_ += " {\n";
    for (const auto& op : region.ops)
      if (!op->is(OpKind::Yield) || !op->operands().empty()) print(*op, indent + "  ");
    text_ += indent + "}";
  }

  void print(const Op& op, const std::string& indent) {
    text_ += indent;
    if (!op.results.empty()) text_ += define(op.results) + " = ";
    text_ += name_of(op.kind);
#define FLAG(name) \
  if (op.name) text_ += " " #name;
#include "transpiler/ir/flags.def"
    if (op.index != 0) text_ += " #" + std::to_string(op.index);
    if (op.callee) text_ += " @" + functions_[op.callee];
    if (op.is(OpKind::Opaque) && op.is_pure()) text_ += " pure";
    if (op.external || !op.text.empty())
      text_ += " " + quoted(op.external ? op.external->text : op.text);
    std::vector<std::string> operands;
    for (const Value* operand : op.operands()) operands.push_back(use(operand));
    text_ += " [" + llvm::join(operands, ", ") + "]";
    for (const auto& region : op.regions) print(*region, indent);
    text_ += "\n";
  }

  std::string text_;
  llvm::SetVector<const Type*> named_;
  llvm::DenseMap<const Value*, std::string> values_;
  llvm::DenseMap<const Function*, std::string> functions_;
  llvm::StringMap<int> value_counts_, function_counts_;
};

}  // namespace

std::string to_text(const Program& program) { return Printer().print(program); }

}  // namespace adjoin

#include "transpiler/ir/runtime_calls.h"

namespace adjoin {

std::string quoted_place(const Location& location) {
  const Location place = user_location(location);
  std::string file = place->file;
  std::erase_if(file, [](char c) { return c == '"' || c == '$' || c == '?'; });
  return '"' + file + ":" + std::to_string(place->line) + '"';
}

Op* call_runtime(const Builder& builder, const std::string& space, const std::string& call,
                 llvm::ArrayRef<Value*> operands, const Type* result) {
  auto external = std::make_shared<External>();
  external->text = "adjoin::" + space + "::" + call;
  external->name = call.substr(0, call.find('('));
  external->header = "adjoin/" + space + ".h";
  external->reach = External::Reach::Arguments;
  external->inactive = external->is_repeatable = true;
  for (const Value* operand : operands) external->operand_types.push_back(operand->type);
  Op* op = builder.make(OpKind::Opaque, operands, result);
  op->external = external;
  return op;
}

}  // namespace adjoin

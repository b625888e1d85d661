// CUDA's operations, on both sides of a launch.
#include <llvm/ADT/StringExtras.h>

#include "transpiler/device/shared_memory.h"
#include "transpiler/emit/function_printer.h"
#include "transpiler/ir/device.h"
#include "transpiler/ir/threads.h"

namespace adjoin {
namespace {

std::string call(const std::string& function, llvm::ArrayRef<std::string> arguments) {
  return function + "(" + llvm::join(arguments, ", ") + ")";
}

std::string space_argument(const Op& allocation) {
  if (allocation.space == Space::Device) return "";
  return allocation.space == Space::Managed ? ", adjoin::cuda::Space::Managed"
                                            : ", adjoin::cuda::Space::Pinned";
}

}  // namespace

std::string ExpressionPrinter::runtime_name(const std::string& name) const {
  file_.headers.insert(kernel_header);
  return "adjoin::cuda::" + name;
}

Expression ExpressionPrinter::collective(const Op& op) const {
  std::vector<std::string> arguments;
  for (const auto& [i, operand] : llvm::enumerate(op.operands())) {
    const bool is_mask = !is_block_barrier(op) && i + 1 == op.operands().size();
    const bool is_whole_warp = op.is(OpKind::Shuffle) && i == 2 && operand->is_constant(32);
    if (is_mask) {
      arguments.insert(arguments.begin(), operand->is_constant()
                                              ? "0x" + llvm::utohexstr(operand->integer, true)
                                              : value(operand).argument());
    } else if (!is_whole_warp) {
      arguments.push_back((i == 0 ? value(operand) : converted(operand)).argument());
    }
  }
  const Type* type = op.results.empty() ? void_type() : op.result()->type;
  std::string name = op.text;
  if (op.is(OpKind::Shuffle) && (op.reversed || type->is_lanes())) {
    const llvm::StringRef kind =
        llvm::StringRef(name).drop_front(std::strlen("__shfl")).drop_back(std::strlen("_sync"));
    name = runtime_name("shuffle" + kind.str() + (op.reversed ? "_transposed" : ""));
    if (op.reversed && !kind.empty() && op.index != 0) name += "<false>";
  }
  return {call(name, arguments), Precedence::Postfix, type};
}

std::string ExpressionPrinter::device_lengths(const Op& allocation) const {
  std::vector<std::string> lengths;
  for (const Value* length : allocation.counts()) lengths.push_back(index(length).argument());
  return lengths.empty() ? "1" : llvm::join(lengths, ", ");
}

Expression ExpressionPrinter::device_allocation(const Op& op) const {
  const Type* element = op.result()->pointee();
  const std::string tape =
      op.is(OpKind::TapeAllocate) ? place(op.operand(0)).argument() + ", " : "";
  const char* function = tape.empty() ? (op.zeroed ? "new_zeros<" : "new_array<")
                                      : (op.zeroed ? "allocate_zeros<" : "allocate<");
  return {runtime_name(function) + spell(element) + space_argument(op) + ">(" + tape +
              device_lengths(op) + ")",
          Precedence::Postfix, pointer_to(element)};
}

/// A launch converts its extents by itself.
std::string ExpressionPrinter::extent(const Value* count) const {
  const Op* conversion = plan_.inlined(count, OpKind::Cast);
  return converted(conversion && conversion->operand(0)->type == int_type() ? conversion->operand(0)
                                                                            : count)
      .at(Precedence::Additive);
}

std::string ExpressionPrinter::launch(const Op& op, const std::string& call_text) const {
  const auto extents = [&](std::size_t first) {
    std::vector<std::string> parts;
    std::size_t count = 3;
    while (count > 1 && op.operand(first + count - 1)->is_constant(1)) --count;
    for (const Value* each : op.operands().slice(first, count)) parts.push_back(extent(each));
    return count == 1 ? parts[0] : call("dim3", parts);
  };
  std::vector<std::string> configuration = {extents(0), extents(3)};
  const Value* bytes = op.operand(op.external ? FirstArgument : SharedBytes);
  const Value* stream = op.operand(Stream);
  if (!bytes->is_zero() || !stream->is_zero()) configuration.push_back(converted(bytes).argument());
  if (!stream->is_zero()) configuration.push_back(value(stream).argument());
  std::string text = call_text;
  return text.insert(text.find(chevrons) + 3, llvm::join(configuration, ", "));
}

void FunctionPrinter::print_launch(const Op& op) {
  const ExpressionPrinter& e = expressions_;
  std::vector<std::string> checked = {'"' + (op.external ? op.external->name : op.text) + '"'};
  for (const Value* blocks : op.operands().take_front(3))
    if (!blocks->is_constant()) checked.push_back(e.extent(blocks));
  line(e.launch(op, op.external ? e.external(op).text : prepare_launch(op)));
  line(call(e.runtime_name("check_launch"), checked));
}

/// Returns the call of a generated kernel, after anything that must come before it.
std::string FunctionPrinter::prepare_launch(const Op& op) {
  const ExpressionPrinter& e = expressions_;
  const std::string& kernel = context_.helpers.at(op.callee).name;
  std::vector<std::string> arguments;
  for (const auto& parameter : op.callee->body.arguments) {
    const Value* argument = op.operand(FirstArgument + parameter->index);
    const bool is_copied =
        op.callee->parameters[parameter->index].passing == Parameter::Passing::Object;
    arguments.push_back(
        (is_copied ? e.place(argument) : e.converted(argument, parameter->type)).argument());
  }
  if (const Value* bytes = op.operand(SharedBytes); !bytes->is_zero()) {
    std::vector<std::string> amounts = {kernel, e.converted(bytes).argument()};
    if (const std::uint64_t own = static_shared_bytes(op.callee->body); own > 0)
      amounts.push_back(std::to_string(own));
    line(call(e.runtime_name("allow_shared"), amounts));
  }
  return call(kernel + chevrons, arguments);
}

void FunctionPrinter::print_transfer(const Op& op) {
  const ExpressionPrinter& e = expressions_;
  const bool clears = op.operand(1)->is_constant();
  std::vector<std::string> arguments = {
      e.converted(op.operand(0), without_const(op.operand(0)->type)).argument()};
  if (!clears) arguments.push_back(e.value(op.operand(1)).argument());
  arguments.push_back(e.index(op.operand(2)).argument());
  if (op.operands().size() > 3) arguments.push_back(e.converted(op.operand(3)).argument());
  // The runtime adds a struct as the numbers that it is made of.
  const Type* element = op.operand(0)->pointee();
  const std::string number =
      op.adds && !element->is_float() ? "<" + spell(only_float_in(element)) + ">" : "";
  line(call(e.runtime_name(clears    ? "clear"
                           : op.adds ? "add" + number
                                     : "copy") +
                (op.operands().size() > 3 ? "_async" : ""),
            arguments));
}

void FunctionPrinter::print_atomic(const Op& op) {
  const ExpressionPrinter& e = expressions_;
  std::string name = op.text;
  if (op.operand(1)->type->is_lanes() && name.starts_with("atomicAdd"))
    name = e.runtime_name("add_atomically");
  if (name.starts_with("adjoin::"))
    context_.file.headers.insert(is_shared_addition(op) ? "adjoin/threads.h" : kernel_header);
  line(call(name, {e.writable_address(op.operand(0)), e.value(op.operand(1)).argument()}));
}

std::string ExpressionPrinter::writable_address(const Value* pointer) const {
  const Lvalue object = writable(place(pointer));
  return object.pointer.empty() ? address_of(object).argument() : object.pointer;
}

void FunctionPrinter::print_shared(const Op& op) {
  Variable& variable = *variables_.of(op.result());
  variable.name = names_.take(op.result());
  const Type* type = op.result()->pointee();
  if (is_dynamic_shared(op)) {
    const std::string share = op.operand(2)->is_constant(1)
                                  ? ""
                                  : std::to_string(op.operand(0)->integer) + ", " +
                                        std::to_string(op.operand(2)->integer);
    return line(declare(variable.type, variable.name) + " = " +
                expressions_.runtime_name("dynamic_shared<") + spell(type) + ">(" + share + ")");
  }
  variable.form = Variable::Form::Object;
  // It may be read as `float4`.
  const auto is_recast = [](const auto& self, const Value* pointer) -> bool {
    return llvm::any_of(pointer->users, [&](const Op* user) {
      return user->is(OpKind::Cast) || (user->is_address() && self(self, user->result()));
    });
  };
  line((is_recast(is_recast, op.result()) ? "alignas(16) __shared__ " : "__shared__ ") +
       declare(type, variable.name));
}

/// A Local in device memory, or a tape in a kernel.
void FunctionPrinter::print_device_local(const Op& op, Variable& variable) {
  if (op.space == Space::Host) {
    context_.file.headers.insert(kernel_header);
    return line(op.text + " " + variable.name +
                (op.operands().empty() ? "" : "(" + expressions_.value(op.operand(0)).text + ")"));
  }
  variable.form = Variable::Form::Container;
  line(expressions_.runtime_name(op.zeroed ? "ZeroedArray<" : "Array<") +
       spell(op.result()->pointee()) + space_argument(op) + "> " + variable.name + "(" +
       expressions_.device_lengths(op) + ")");
}

}  // namespace adjoin

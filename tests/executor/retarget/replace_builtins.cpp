#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

#include "tests/executor/retarget/passes.h"

namespace executor {
namespace {

std::string identifier(llvm::StringRef dotted) {
  std::string name = dotted.str();
  std::ranges::replace(name, '.', '_');
  return name;
}

/// `name` is as in PTX: "tid.x" or "laneid".
llvm::Value* read_register(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* type) {
  const auto [vector, axis] = name.split('.');
  const int offset = llvm::StringSwitch<int>(vector)
                         .Case("tid", offsetof(Registers, tid))
                         .Case("ntid", offsetof(Registers, ntid))
                         .Case("ctaid", offsetof(Registers, ctaid))
                         .Case("nctaid", offsetof(Registers, nctaid))
                         .Default(-1);
  if (offset < 0) return call_library(builder, "read_" + identifier(name), {}, type);
  llvm::Value* registers = builder.GetInsertBlock()->getModule()->getOrInsertGlobal(
      "executor_registers", llvm::ArrayType::get(builder.getInt32Ty(), sizeof(Registers) / 4));
  return builder.CreateLoad(
      type, builder.CreatePtrAdd(registers, builder.getInt64(offset + 4 * (axis[0] - 'x'))));
}

/// Turns `atomicAdd_block`, `atomicAdd_system` and their kin into the plain instructions.
llvm::Value* scoped_atomic(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::CallInst& call) {
  using Atomic = llvm::AtomicRMWInst;
  constexpr auto order = llvm::AtomicOrdering::Monotonic;
  llvm::Value *address = call.getArgOperand(0), *value = call.getArgOperand(1);
  if (name == "cas")
    return builder.CreateExtractValue(
        builder.CreateAtomicCmpXchg(address, value, call.getArgOperand(2), {}, order, order), 0);
  const Atomic::BinOp operation =
      llvm::StringSwitch<Atomic::BinOp>(name)
          .Case("add", call.getType()->isIntegerTy() ? Atomic::Add : Atomic::FAdd)
          .Case("exch", Atomic::Xchg)
          .Case("max", Atomic::Max)
          .Case("min", Atomic::Min)
          .Case("inc", Atomic::UIncWrap)
          .Case("dec", Atomic::UDecWrap)
          .Case("and", Atomic::And)
          .Case("or", Atomic::Or)
          .Case("xor", Atomic::Xor);
  return builder.CreateAtomicRMW(operation, address, value, {}, order);
}

llvm::Value* math_function(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::CallInst& call) {
  llvm::SmallVector<llvm::Value*> arguments(call.args());
  // These are common in inner loops, and cheaper than a call.
  const auto intrinsic = llvm::StringSwitch<llvm::Intrinsic::ID>(name)
                             .Cases({"sqrt", "sqrtf"}, llvm::Intrinsic::sqrt)
                             .Cases({"fabs", "fabsf"}, llvm::Intrinsic::fabs)
                             .Cases({"max", "llmax"}, llvm::Intrinsic::smax)
                             .Cases({"min", "llmin"}, llvm::Intrinsic::smin)
                             .Cases({"umax", "ullmax"}, llvm::Intrinsic::umax)
                             .Cases({"umin", "ullmin"}, llvm::Intrinsic::umin)
                             .Default(llvm::Intrinsic::not_intrinsic);
  if (intrinsic) return builder.CreateIntrinsic(call.getType(), intrinsic, arguments);

  // A result that comes through a pointer is stored from here, where the store will be checked.
  const bool gives_integer = name.starts_with("frexp") || name.starts_with("remquo");
  llvm::SmallVector<std::pair<llvm::AllocaInst*, llvm::Value*>> results;
  if (gives_integer || name.contains("sincos") || name.starts_with("modf")) {
    llvm::IRBuilder<> entry(&call.getFunction()->front().front());
    for (llvm::Value*& argument : arguments) {
      if (!argument->getType()->isPointerTy()) continue;
      auto* result =
          entry.CreateAlloca(gives_integer ? entry.getInt32Ty() : arguments[0]->getType());
      results.emplace_back(result, std::exchange(argument, result));
    }
  }
  llvm::Value* value = call_library(builder, name, arguments, call.getType());
  for (const auto& [result, target] : results)
    builder.CreateStore(builder.CreateLoad(result->getAllocatedType(), result), target);
  return value;
}

/// Null unless it reads a special register, or is a scalar load or store with a hint to the cache.
llvm::Value* inline_ptx(llvm::IRBuilder<>& builder, llvm::StringRef text, llvm::CallInst& call) {
  static const llvm::Regex read(R"(^mov\.[ubs](32|64)[[:space:]]+\$0, *%([a-z_0-9.]+) *;$)");
  static const llvm::Regex load(R"(^ld\.global\.[a-z]{2}\.[ubsf](32|64) \$0, \[\$1\];$)");
  static const llvm::Regex store(R"(^st\.global\.[a-z]{2}\.[ubsf](32|64) \[\$0\], \$1;$)");
  llvm::SmallVector<llvm::StringRef> parts;
  if (read.match(text, &parts)) return read_register(builder, parts[2], call.getType());
  if (load.match(text)) return builder.CreateLoad(call.getType(), call.getArgOperand(0));
  if (store.match(text)) return builder.CreateStore(call.getArgOperand(1), call.getArgOperand(0));
  // Cooperative groups always find this memory, but only a tile wider than a warp touches it.
  if (text.contains("%reserved_smem_offset")) return llvm::Constant::getNullValue(call.getType());
  return nullptr;
}

/// Null if the call can stay.
llvm::Value* replacement_of(llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  if (const auto* ptx = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand()))
    return inline_ptx(builder, ptx->getAsmString().trim(), call);

  const llvm::Function* callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration()) return nullptr;
  llvm::StringRef name = callee->getName();
  if (name.consume_front("__nv_")) return math_function(builder, name, call);
  if (name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return read_register(builder, name, call.getType());
  if (name.consume_front("llvm.nvvm.atomic."))
    return scoped_atomic(builder, name.split('.').first, call);

  const bool is_service = llvm::is_contained({"vprintf", "malloc", "free"}, name) ||
                          name.consume_front("llvm.nvvm.") || name == "__assertfail" ||
                          (name == "llvm.trap" && name.consume_front("llvm."));
  if (!is_service) return nullptr;
  llvm::SmallVector<llvm::Value*> arguments(call.args());
  arguments.push_back(make_site(call, Action::call));
  return call_library(builder, identifier(name.ltrim('_')), arguments, call.getType());
}

}  // namespace

bool replace_builtins(llvm::Module& module) {
  bool succeeded = true;
  for (llvm::Instruction* instruction : instructions_of(module)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(instruction);
    if (!call) continue;
    const auto* ptx = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
    if (llvm::Value* replacement = replacement_of(*call)) {
      call->replaceAllUsesWith(replacement);
      call->eraseFromParent();
    } else if (ptx && !ptx->getAsmString().empty()) {
      llvm::errs() << location_of(*call) << ": error: the executor cannot run the inline PTX '"
                   << ptx->getAsmString() << "'\n";
      succeeded = false;
    }
  }
  return succeeded;
}

}  // namespace executor

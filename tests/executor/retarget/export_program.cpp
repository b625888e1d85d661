#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <algorithm>

#include "tests/executor/retarget/passes.h"

namespace executor {
namespace {

constexpr unsigned shared_address_space = 3, constant_address_space = 4;

Space space_of(const llvm::GlobalVariable& variable) {
  if (variable.getAddressSpace() == shared_address_space) return Space::shared;
  const bool is_constant =
      variable.isConstant() || variable.getAddressSpace() == constant_address_space;
  return is_constant ? Space::constant : Space::global;
}

/// The functions, variables and other constants that running `kernel` may lead to.
llvm::SetVector<llvm::Constant*> reachable_from(llvm::Function& kernel) {
  llvm::SetVector<llvm::Constant*> found;
  const auto add_operands = [&](llvm::User& user) {
    for (llvm::Value* operand : user.operands())
      if (auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(operand)) found.insert(constant);
  };
  found.insert(&kernel);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (auto* function = llvm::dyn_cast<llvm::Function>(found[i]))
      for (llvm::Instruction& instruction : llvm::instructions(*function))
        add_operands(instruction);
    else
      add_operands(*found[i]);
  }
  return found;
}

/// A function that takes the addresses of the arguments, as `cudaLaunchKernel` does.
llvm::Function* make_entry(llvm::Function& kernel) {
  llvm::IRBuilder<> builder(kernel.getContext());
  llvm::Type* pointer = builder.getPtrTy();
  auto* entry = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), {pointer}, /*isVarArg=*/false),
      llvm::GlobalValue::InternalLinkage, kernel.getName() + ".entry", kernel.getParent());
  builder.SetInsertPoint(llvm::BasicBlock::Create(kernel.getContext(), "", entry));
  llvm::SmallVector<llvm::Value*> arguments;
  for (const llvm::Argument& parameter : kernel.args()) {
    llvm::Value* address = builder.CreateLoad(
        pointer, builder.CreateConstGEP1_32(pointer, entry->getArg(0), parameter.getArgNo()));
    arguments.push_back(
        parameter.hasByValAttr() ? address : builder.CreateLoad(parameter.getType(), address));
  }
  builder.CreateCall(&kernel, arguments)->setAttributes(kernel.getAttributes());
  builder.CreateRetVoid();
  return entry;
}

void export_kernel(llvm::IRBuilder<>& builder, llvm::Value* program, llvm::Function& kernel) {
  kernel.setCallingConv(llvm::CallingConv::C);
  kernel.setLinkage(llvm::GlobalValue::InternalLinkage);
  llvm::Value* handle = call_library(
      builder, "add_kernel",
      {program, builder.CreateGlobalString(kernel.getName()), make_entry(kernel),
       builder.getInt64(kernel.getFnAttributeAsParsedInteger("nvvm.maxntid", /*Default=*/1024))},
      builder.getPtrTy());
  for (const llvm::Argument& parameter : kernel.args()) {
    llvm::Type* type =
        parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
    call_library(builder, "add_parameter",
                 {handle, builder.getInt64(kernel.getDataLayout().getTypeAllocSize(type))});
  }
  for (llvm::Constant* used : reachable_from(kernel)) {
    auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(used);
    if (variable && !variable->isDeclaration() && space_of(*variable) == Space::shared)
      call_library(builder, "add_shared",
                   {handle, builder.CreateAddrSpaceCast(variable, builder.getPtrTy())});
  }
}

void replace_variable(llvm::GlobalVariable& variable, llvm::Constant* storage, std::size_t offset) {
  llvm::IRBuilder<> builder(variable.getContext());
  variable.replaceAllUsesWith(builder.CreateAddrSpaceCast(
      builder.CreatePtrAdd(storage, builder.getInt64(offset)), variable.getType()));
  variable.eraseFromParent();
}

/// Gives the variable unused neighbours, so that a stray index does not land in another variable.
void add_margins(llvm::GlobalVariable& variable, std::size_t bytes) {
  const bool is_shared = space_of(variable) == Space::shared;
  const llvm::Align alignment = std::max(variable.getAlign().valueOrOne(), llvm::Align(16));
  const std::size_t margin =
      llvm::alignTo(is_shared ? 1 << 16 : std::min<std::size_t>(bytes, 4096), alignment);
  llvm::Constant* gap = llvm::Constant::getNullValue(
      llvm::ArrayType::get(llvm::Type::getInt8Ty(variable.getContext()), margin));
  llvm::Constant* value =
      is_shared ? llvm::Constant::getNullValue(variable.getValueType()) : variable.getInitializer();
  llvm::Constant* padded = llvm::ConstantStruct::getAnon({gap, value, gap}, /*Packed=*/true);
  auto* storage =
      new llvm::GlobalVariable(*variable.getParent(), padded->getType(), /*isConstant=*/false,
                               llvm::GlobalValue::InternalLinkage, padded, variable.getName());
  storage->setAlignment(alignment);
  replace_variable(variable, storage, margin);
}

}  // namespace

void export_program(llvm::Module& module, llvm::StringRef key) {
  llvm::removeFromUsedLists(module, [](llvm::Constant*) { return true; });
  std::vector<llvm::GlobalVariable*> variables, dynamic_shared;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getName().starts_with("executor_")) continue;
    if (!variable.isDeclaration())
      variables.push_back(&variable);
    else if (space_of(variable) == Space::shared)
      dynamic_shared.push_back(&variable);
  }
  std::vector<llvm::Function*> kernels;
  for (llvm::Function& function : module)
    if (!function.isDeclaration() && function.getCallingConv() == llvm::CallingConv::PTX_Kernel)
      kernels.push_back(&function);

  llvm::IRBuilder<> builder(module.getContext());
  auto* constructor =
      llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false),
                             llvm::GlobalValue::InternalLinkage, "executor_construct", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", constructor));
  llvm::Value* program =
      call_library(builder, "add_program", {builder.CreateGlobalString(key)}, builder.getPtrTy());
  const auto size_of = [&](const llvm::GlobalVariable* variable) -> std::size_t {
    return module.getDataLayout().getTypeAllocSize(variable->getValueType());
  };
  for (llvm::GlobalVariable* variable : variables)
    call_library(builder, "add_variable",
                 {program, builder.CreateGlobalString(variable->getName()),
                  builder.CreateAddrSpaceCast(variable, builder.getPtrTy()),
                  builder.getInt64(size_of(variable)),
                  builder.getInt32(static_cast<int>(space_of(*variable)))});
  for (llvm::Function* kernel : kernels) export_kernel(builder, program, *kernel);
  builder.CreateRetVoid();
  // It must run before the constructor in which the host half asks for these by name.
  llvm::appendToGlobalCtors(module, constructor, /*Priority=*/101);

  for (llvm::GlobalVariable* variable : variables) add_margins(*variable, size_of(variable));
  for (llvm::GlobalVariable* variable : dynamic_shared)
    replace_variable(*variable,
                     module.getOrInsertGlobal("executor_dynamic_shared",
                                              llvm::ArrayType::get(builder.getInt8Ty(), 0)),
                     dynamic_shared_margin);
}

}  // namespace executor

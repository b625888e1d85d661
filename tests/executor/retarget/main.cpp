// executor_retarget DEVICE.bc HOST.bc KEY
//
// Rewrites the device half of a CUDA file, as Clang's front end leaves it, to run on this machine.
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Host.h>

#include "tests/executor/retarget/passes.h"

namespace executor {
namespace {

void run_passes(llvm::Module& module, const char* pipeline) {
  const LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  llvm::cantFail(llvm::unwrap(LLVMRunPasses(llvm::wrap(&module), pipeline, nullptr, options)));
  LLVMDisposePassBuilderOptions(options);
}

/// Inlines every call but a recursive one, and keeps scalars in registers. Nothing else is
/// optimised before the checks are in, since that might remove a faulty access.
void flatten(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    // They describe a GPU, or promise what a check or another fiber would break.
    const llvm::Attribute launch_bounds = function.getFnAttribute("nvvm.maxntid");
    function.setAttributes(function.getAttributes().removeFnAttributes(module.getContext()));
    if (launch_bounds.isValid()) function.addFnAttr(launch_bounds);
    for (llvm::Argument& argument : function.args()) argument.removeAttr(llvm::Attribute::NoAlias);
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
        call->setAttributes(call->getAttributes().removeFnAttributes(module.getContext()));
    function.setDoesNotThrow();
    function.setComdat(nullptr);
    if (function.getCallingConv() == llvm::CallingConv::PTX_Kernel) {
      function.setLinkage(llvm::GlobalValue::ExternalLinkage);
    } else {
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
      function.addFnAttr(llvm::Attribute::AlwaysInline);
    }
  }
  run_passes(module, "globaldce,function(sroa),always-inline,function(sroa),globaldce");
}

const llvm::DILocation* skip_wrappers(const llvm::DILocation* location) {
  for (; location->getInlinedAt(); location = location->getInlinedAt()) {
    const llvm::StringRef name = location->getScope()->getSubprogram()->getName();
    const bool is_wrapper = name.starts_with("__") ||
                            location->getFilename().contains("__clang_") ||
                            location->getFilename().ends_with("_atomic_functions.hpp");
    if (!is_wrapper) break;
  }
  return location;
}

std::string text_of(const llvm::DILocation* location) {
  return (location->getFilename() + ":" + llvm::Twine(location->getLine())).str();
}

}  // namespace

std::string location_of(const llvm::Instruction& instruction) {
  if (!instruction.getDebugLoc()) return instruction.getModule()->getSourceFileName();
  const llvm::DILocation* inner = skip_wrappers(instruction.getDebugLoc().get());
  const llvm::DILocation* outer = inner;
  while (outer->getInlinedAt()) outer = outer->getInlinedAt();
  return text_of(inner) + (outer == inner ? "" : " (called from " + text_of(outer) + ")");
}

llvm::Constant* make_site(llvm::Instruction& instruction, Action action, llvm::Align alignment) {
  llvm::IRBuilder<> builder(&instruction);
  llvm::Constant* zero = builder.getInt64(0);
  llvm::Constant* site = llvm::ConstantStruct::getAnon(
      {zero, zero, zero, builder.getInt32(0), builder.getInt32(static_cast<int>(action)),
       builder.getInt64(alignment.value()),
       builder.CreateGlobalString(location_of(instruction), "executor_where")});
  return new llvm::GlobalVariable(*instruction.getModule(), site->getType(), /*isConstant=*/false,
                                  llvm::GlobalValue::PrivateLinkage, site, "executor_site");
}

llvm::Value* call_library(llvm::IRBuilder<>& builder, const llvm::Twine& name,
                          llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* result) {
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  const llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      ("executor_" + name).str(),
      llvm::FunctionType::get(result ? result : builder.getVoidTy(), types, /*isVarArg=*/false));
  llvm::CallInst* call = builder.CreateCall(callee, arguments);
  for (unsigned i = 0; i < types.size(); ++i)
    if (types[i]->isIntegerTy(1)) call->addParamAttr(i, llvm::Attribute::ZExt);
  return call;
}

std::vector<llvm::Instruction*> instructions_of(llvm::Module& module) {
  std::vector<llvm::Instruction*> all;
  for (llvm::Function& function : module)
    for (llvm::Instruction& instruction : llvm::instructions(function)) all.push_back(&instruction);
  return all;
}

}  // namespace executor

int main(int count, char** arguments) {
  if (count != 4) {
    llvm::errs() << "usage: executor_retarget DEVICE.bc HOST.bc KEY\n";
    return 2;
  }
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const auto module = llvm::parseIRFile(arguments[1], problem, context);
  if (!module) {
    problem.print(arguments[0], llvm::errs());
    return 1;
  }

  executor::flatten(*module);
  if (!executor::replace_builtins(*module)) return 1;
  executor::check_accesses(*module);
  llvm::StripDebugInfo(*module);
  executor::export_program(*module, arguments[3]);
  executor::run_passes(*module, "function(lower-atomic),globaldce");  // Fibers take turns.

  // CUDA lays types out as its host does, and the host treats all address spaces as one.
  const llvm::Triple host(llvm::sys::getProcessTriple());
  module->setTargetTriple(host);
  module->setDataLayout(host.computeDataLayout());
  if (llvm::verifyModule(*module, &llvm::errs())) return 1;

  std::error_code error;
  llvm::raw_fd_ostream output(arguments[2], error);
  if (error) {
    llvm::errs() << arguments[2] << ": " << error.message() << "\n";
    return 1;
  }
  llvm::WriteBitcodeToFile(*module, output);
}

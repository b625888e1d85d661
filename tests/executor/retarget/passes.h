// The steps that turn a module of device code into one for the host, in the order they run.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <string>

#include "tests/executor/abi.h"

namespace executor {

/// Replaces NVIDIA's intrinsics, math functions and special registers.
///   llvm.nvvm.bar.warp.sync(mask)   becomes   executor_bar_warp_sync(mask, site)
///   __nv_erfinv(x)                  becomes   executor_erfinv(x)
/// Expects: calls are inlined, so that each barrier of the source is reached along one path.
/// Returns false, after an error message, if there is inline PTX that it does not know.
bool replace_builtins(llvm::Module& module);

/// Puts a check before each load, store, copy and atomic.
void check_accesses(llvm::Module& module);

/// Adds a constructor that tells the library of the kernels and variables, under the name `key`.
/// Leaves: nothing else that is visible outside the module.
void export_program(llvm::Module& module, llvm::StringRef key);

/// "file:line", looking through CUDA's own functions, and the kernel's line if that is another.
std::string location_of(const llvm::Instruction& instruction);

/// A new `Site`.
llvm::Constant* make_site(llvm::Instruction& instruction, Action action,
                          llvm::Align alignment = {});

/// Calls `executor_<name>`, which returns nothing unless `result` is given.
llvm::Value* call_library(llvm::IRBuilder<>& builder, const llvm::Twine& name,
                          llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* result = nullptr);

/// A copy of the list of instructions, which stays valid while more are added.
std::vector<llvm::Instruction*> instructions_of(llvm::Module& module);

}  // namespace executor

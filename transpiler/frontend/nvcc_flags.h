#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace adjoin {

/// Whether `compiler`, a name or a path, is nvcc.
bool is_nvcc(llvm::StringRef compiler);

/// Rewrites nvcc's command line as Clang's. Each architecture becomes a `--cuda-gpu-arch`, what
/// `-Xcompiler` and `--options-file` hold is spliced in, and what only steers code generation is
/// dropped. Flags that nvcc does not know stay as they are.
/// Expects: relative paths are relative to `directory`.
llvm::Expected<std::vector<std::string>> translate_nvcc_flags(const std::vector<std::string>& flags,
                                                              const std::string& directory);

}  // namespace adjoin

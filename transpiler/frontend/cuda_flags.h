#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

#include "transpiler/frontend/parse.h"

namespace adjoin {

/// Whether the input is CUDA: by the last `-x` among the flags, or else by its extension.
bool is_cuda(const ParseOptions& options);

/// Whether CUDA input will be compiled by nvcc, which is assumed unless the flags are Clang's.
bool is_for_nvcc(const ParseOptions& options);

/// `options.flags`, which may be nvcc's, as Clang needs them to parse `options.side` of a CUDA
/// file, or a C++ file that nvcc compiles. Fails if there is no toolkit.
llvm::Expected<std::vector<std::string>> flags_with_toolkit(const ParseOptions& options);

}  // namespace adjoin

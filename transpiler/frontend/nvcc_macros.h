#pragma once

#include <clang/Lex/PPCallbacks.h>

#include <memory>

namespace clang {
class Preprocessor;
}

namespace adjoin {

/// Defines what identifies nvcc, so that the user's `#ifdef __NVCC__` takes the branch that will be
/// compiled.
inline constexpr const char* nvcc_macro_flags[] = {
    "-D__NVCC__", "-D__CUDACC_VER_MAJOR__=(CUDART_VERSION / 1000)",
    "-D__CUDACC_VER_MINOR__=(CUDART_VERSION % 1000 / 10)"};

/// Hides those macros from system headers, which would answer them with builtins that Clang lacks.
std::unique_ptr<clang::PPCallbacks> hide_nvcc_from_system_headers(
    clang::Preprocessor& preprocessor);

}  // namespace adjoin

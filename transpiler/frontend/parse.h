#pragma once

#include <functional>
#include <string>
#include <vector>

namespace clang {
class Sema;
}

namespace adjoin {

struct Annotations;

/// A CUDA file is compiled twice, and only the device side sees `__CUDA_ARCH__`.
enum class Side { Device, Host };

struct ParseOptions {
  std::string input;
  std::string working_directory;  // What relative paths in `flags` are relative to.
  std::vector<std::string> flags;
  std::string include_directory;  // Holds adjoin/adjoin.h.
  std::string rules_header;       // Read before the input.
  std::string compiler;           // The one that `flags` were written for, if that is known.
  Side side = Side::Device;       // Means nothing to C++ input.
};

struct ParseResult {
  bool ok = false;                        // False once any error has been printed.
  std::vector<std::string> dependencies;  // The absolute path of every file read.
};

/// Parses the input and, if it and its annotations are free of errors, calls `use` while the AST
/// is alive and templates can still be instantiated.
ParseResult parse(const ParseOptions& options,
                  const std::function<void(clang::Sema&, const Annotations&)>& use);

}  // namespace adjoin

#pragma once

#include <llvm/Support/raw_ostream.h>

#include <functional>
#include <memory>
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
  std::string include_directory;   // Holds adjoin/adjoin.h.
  std::string rules_header;        // Read before the input.
  std::string compiler;            // The one that `flags` were written for, if that is known.
  Side side = Side::Device;        // Means nothing to C++ input.
  bool has_other_sources = false;  // A primal may be defined in one of those.
};

/// A source in which to look for the functions that the input only declares.
struct OtherSource {
  std::string path;
  /// The user chose it. The rest of a compilation database may belong to other programs.
  bool is_named = false;
  bool is_differentiated = false;  // The program is known to have its output in its place.
  std::function<ParseOptions()> options;
};

/// A source with its annotations. While it lives, templates can still be instantiated.
class ParsedSource {
 public:
  ParsedSource(const ParseOptions& options, llvm::raw_ostream& diagnostics);
  /// Ends the diagnostics with their count.
  ~ParsedSource();

  /// False once any error has been printed. If it starts so, nothing else may be called.
  bool ok() const;
  clang::Sema& sema() const;
  const Annotations& annotations() const;
  /// The absolute path of every file read.
  std::vector<std::string> dependencies() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace adjoin

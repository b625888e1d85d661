#pragma once

#include <clang/Lex/Token.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "transpiler/frontend/annotation_reporter.h"

namespace adjoin {

/// A parameter as an annotation names it: `w`, `this`, `w[3 * n]` or `scratch(w[3 * n])`.
struct ListedName {
  llvm::StringRef name;
  clang::SourceLocation location;
  bool is_scratch = false;
  std::vector<clang::Token> length;  // With its closing bracket. Empty if there is none.
};

/// An annotation as it is written, before any name in it is looked up.
struct AnnotationSyntax {
  enum class Kind : std::uint8_t { Forward, Reverse, Gradient, Inactive, ForwardRule };
  Kind kind = Kind::Forward;
  llvm::StringRef macro;
  clang::SourceLocation location;
  std::vector<clang::Token> primal;
  std::vector<ListedName> listed;
  std::vector<std::vector<ListedName>> overlaps;
  clang::SourceLocation return_location;  // Valid if `return` is listed.
  bool strong_zero = false;
  bool exact = false;

  bool lists_return() const { return return_location.isValid(); }
};

/// Parses the arguments of `macro`, given as `tokens` that end with the closing parenthesis.
/// Returns nothing once it has reported an error.
std::optional<AnnotationSyntax> parse_annotation(llvm::StringRef macro,
                                                 clang::SourceLocation location,
                                                 llvm::ArrayRef<clang::Token> tokens,
                                                 const AnnotationReporter& report);

}  // namespace adjoin

#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <optional>

#include "transpiler/frontend/annotation_pragma.h"
#include "transpiler/frontend/annotations.h"

namespace clang {
class Parser;
}

namespace adjoin {

/// The functions that can be primals without a body, by their canonical declarations.
struct KnownFunctions {
  /// Each derivative and driver, with the declaration that bears its annotation.
  llvm::DenseMap<const clang::FunctionDecl*, clang::FunctionDecl*> derivatives;
  llvm::DenseSet<const clang::NamedDecl*> with_rules;  // Functions and function templates.
  bool has_other_sources = false;  // They may define any function that has external linkage.
};

/// Checks the annotation of a derivative or a driver against the function that follows it.
/// Returns nothing once it has reported an error.
std::optional<DerivativeAnnotation> read_derivative(clang::Parser& parser,
                                                    PlacedAnnotation annotation,
                                                    const KnownFunctions& known);

}  // namespace adjoin

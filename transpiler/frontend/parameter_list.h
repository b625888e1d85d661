#pragma once

#include <clang/AST/Type.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <cstddef>
#include <optional>
#include <vector>

#include "transpiler/frontend/annotation_syntax.h"
#include "transpiler/frontend/annotations.h"

namespace clang {
class ParmVarDecl;
class Sema;
}  // namespace clang

namespace adjoin {

/// A primal's parameters as its derivatives take them: the object first, if there is one.
class PrimalParameters {
 public:
  struct Parameter {
    clang::ParmVarDecl* decl = nullptr;  // Null for `this`.
    clang::QualType type;
    llvm::StringRef name;  // Empty if no declaration names it.
  };

  explicit PrimalParameters(clang::FunctionDecl& primal);

  clang::FunctionDecl& function() const { return function_; }
  std::size_t size() const { return parameters_.size(); }
  const Parameter& operator[](std::size_t index) const { return parameters_[index]; }

  /// The parameter that the definition, or failing that any declaration, calls `name`.
  std::optional<std::size_t> find(llvm::StringRef name) const;
  llvm::ArrayRef<llvm::StringRef> names() const { return names_; }

  /// For each parameter, whether `syntax` gives it a shadow. Passes over unknown names.
  std::vector<bool> shadowed_by(const AnnotationSyntax& syntax) const;

 private:
  void add_names(const clang::FunctionDecl& declaration);
  void add_name(llvm::StringRef name, std::size_t index);

  clang::FunctionDecl& function_;
  llvm::SmallVector<Parameter, 8> parameters_;
  llvm::SmallVector<llvm::StringRef, 8> names_;  // In order of precedence.
  llvm::SmallVector<std::size_t, 8> indices_;    // The parameter of each name.
};

/// Checks an annotation's list against the primal, and gives each parameter its role and overlap
/// group, but no length yet. Returns nothing once it has reported an error.
std::optional<std::vector<ListedParameter>> check_parameter_list(clang::Sema& sema,
                                                                 const AnnotationSyntax& syntax,
                                                                 const PrimalParameters& primal);

}  // namespace adjoin

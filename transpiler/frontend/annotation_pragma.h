#pragma once

#include <clang/Lex/Pragma.h>
#include <llvm/ADT/DenseMap.h>

#include <cstddef>
#include <vector>

#include "transpiler/frontend/annotation_syntax.h"

namespace clang {
class Decl;
class DeclContext;
class Expr;
class TranslationUnitDecl;
}  // namespace clang

namespace adjoin {

/// An annotation and its place in the syntax tree.
struct PlacedAnnotation {
  AnnotationSyntax syntax;
  clang::DeclContext* context = nullptr;  // Null unless it stands at namespace scope.
  clang::Expr* name = nullptr;            // The primal's name, looked up where it stands.
  clang::Expr* address =
      nullptr;                   // `&name`, the form in which a member's name can be instantiated.
  clang::Expr* width = nullptr;  // The stated width, parsed where it stands.
  clang::Decl* next = nullptr;   // The declaration after it, if there is one.
};

/// Handles the pragma that every annotation expands to. Only Clang's parser can tell what a name
/// means at a given point, so the annotation is replaced by a marker that mentions the primal:
///   static_assert((void([](auto __use) { __use(&NAME, (WIDTH)); }), true));
/// The call is dependent, so an overload set stays unresolved and nothing is instantiated.
/// Before a template, the lambda takes the same parameters, so that NAME and WIDTH can use them.
class AnnotationPragma : public clang::PragmaHandler {
 public:
  AnnotationPragma() : PragmaHandler("adjoin") {}

  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer introducer,
                    clang::Token& token) override;

  /// Finds the markers in a translation unit that was parsed without errors.
  std::vector<PlacedAnnotation> place(clang::TranslationUnitDecl& unit);

 private:
  void place_within(clang::DeclContext& context);
  PlacedAnnotation* marked_by(const clang::Decl& decl);

  std::vector<PlacedAnnotation> annotations_;
  llvm::DenseMap<clang::SourceLocation, std::size_t> markers_;  // Indices into `annotations_`.
};

}  // namespace adjoin

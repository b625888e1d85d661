#pragma once

#include <clang/AST/Type.h>

#include <vector>

#include "transpiler/frontend/annotation_pragma.h"

namespace clang {
class FunctionDecl;
class FunctionTemplateDecl;
class NamedDecl;
class Sema;
class TemplateArgumentListInfo;
}  // namespace clang

namespace adjoin {

/// The canonical functions and function templates that an annotation's name finds. A template
/// whose arguments are all given is replaced by that instance. Reports an error if there are none.
std::vector<clang::NamedDecl*> find_functions(clang::Sema& sema,
                                              const PlacedAnnotation& annotation);

struct Deduction {
  clang::FunctionDecl* instance = nullptr;
  bool needs_arguments = false;  // It failed only for want of explicit template arguments.
};

/// The instance of `pattern` that a call with arguments of these types would select.
Deduction deduce_from_call(clang::Sema& sema, clang::FunctionTemplateDecl& pattern,
                           llvm::ArrayRef<clang::QualType> types, clang::SourceLocation at,
                           clang::TemplateArgumentListInfo* written = nullptr);

/// Chooses the overload or template instance whose derivative is most like `derivative`, and
/// instantiates it. Returns its definition if it has one, and null once it has reported an error.
clang::FunctionDecl* resolve_primal(clang::Sema& sema, const PlacedAnnotation& annotation,
                                    const clang::FunctionDecl& derivative);

}  // namespace adjoin

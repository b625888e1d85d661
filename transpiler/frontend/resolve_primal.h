#pragma once

#include <vector>

#include "transpiler/frontend/annotation_pragma.h"

namespace clang {
class FunctionDecl;
class NamedDecl;
class Sema;
}  // namespace clang

namespace adjoin {

/// The canonical functions and function templates that an annotation's name finds. A template
/// whose arguments are all given is replaced by that instance. Reports an error if there are none.
std::vector<clang::NamedDecl*> find_functions(clang::Sema& sema,
                                              const PlacedAnnotation& annotation);

/// Chooses the overload or template instance whose derivative is most like `derivative`, and
/// instantiates it. Returns its definition if it has one, and null once it has reported an error.
clang::FunctionDecl* resolve_primal(clang::Sema& sema, const PlacedAnnotation& annotation,
                                    const clang::FunctionDecl& derivative);

}  // namespace adjoin

// A derivative that is declared as a template is derived once for each instance that is used.
#pragma once

#include <clang/Sema/Sema.h>

#include "transpiler/frontend/annotation_pragma.h"

namespace adjoin {

/// Whether Adjoin can define the template that `annotation` stands before. Reports why not.
bool check_template(clang::Sema& sema, const PlacedAnnotation& annotation);

/// Calls `read` with each annotation as it applies to each instance that the source uses or
/// declares `extern`, including the instances that reading others brings into use.
void for_each_instance(clang::Sema& sema, llvm::ArrayRef<const PlacedAnnotation*> templates,
                       llvm::function_ref<void(const PlacedAnnotation&)> read);

}  // namespace adjoin

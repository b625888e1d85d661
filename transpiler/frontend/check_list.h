#pragma once

#include <optional>
#include <vector>

#include "transpiler/frontend/annotation_syntax.h"
#include "transpiler/frontend/annotations.h"
#include "transpiler/frontend/parameter_list.h"

namespace clang {
class Sema;
}

namespace adjoin {

/// Checks an annotation's list against the primal, and gives each parameter its role and overlap
/// group, but no length yet. Returns nothing once it has reported an error.
std::optional<std::vector<ListedParameter>> check_list(clang::Sema& sema,
                                                       const AnnotationSyntax& syntax,
                                                       const PrimalParameters& primal);

}  // namespace adjoin

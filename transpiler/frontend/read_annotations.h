#pragma once

#include <vector>

#include "transpiler/frontend/annotation_pragma.h"
#include "transpiler/frontend/annotations.h"

namespace clang {
class Parser;
}

namespace adjoin {

/// Resolves and checks each annotation. Those with errors are reported and left out.
/// Expects: `parser` has reached the end of the translation unit.
Annotations read_annotations(clang::Parser& parser, const std::vector<PlacedAnnotation>& placed,
                             bool has_other_sources);

}  // namespace adjoin

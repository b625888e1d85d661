#pragma once

#include "transpiler/frontend/annotation_syntax.h"
#include "transpiler/frontend/parameter_list.h"

namespace clang {
class DeclContext;
class Parser;
}  // namespace clang

namespace adjoin {

/// Parses the length in `w[3 * n]` as if it stood in the primal's body. Names that are unknown
/// there are looked up in `annotation_context`.
/// Expects: `parser` has reached the end of the translation unit.
/// Returns an integer prvalue, or null once it has reported an error.
const clang::Expr* parse_length(clang::Parser& parser, const ListedName& listed,
                                const PrimalParameters& primal,
                                clang::DeclContext& annotation_context);

}  // namespace adjoin

#pragma once

#include "transpiler/frontend/annotation_syntax.h"
#include "transpiler/frontend/parameter_list.h"

namespace clang {
class DeclContext;
class Expr;
class Parser;
class Stmt;
}  // namespace clang

namespace adjoin {

/// Parses the length in `w[3 * n]` as if it stood in the body of `primal`, which may be a rule.
/// Names that are unknown there are looked up in `annotation_context`.
/// Expects: `parser` has reached the end of the translation unit.
/// Returns an integer prvalue, or null once it has reported an error.
const clang::Expr* parse_length(clang::Parser& parser, const ListedName& listed,
                                const PrimalParameters& primal,
                                clang::DeclContext& annotation_context);

/// Where `length` mentions this parameter, or null if it does not.
const clang::Expr* find_mention(const clang::Stmt& length,
                                const PrimalParameters::Parameter& parameter);

}  // namespace adjoin

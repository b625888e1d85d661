#pragma once

#include <clang/AST/ASTContext.h>

#include "transpiler/ir/location.h"

namespace adjoin {

/// Whether `decl` belongs to the C or C++ standard library, to CUDA, or to Adjoin's own rules.
bool in_library(const clang::Decl* decl);
bool in_eigen(const clang::Decl* decl);
/// It is lowered like the user's code, but comments and errors name the line that calls it.
bool is_third_party(const clang::Decl* decl);
/// Whether it is declared among the models in `rules/`, which generated code does not include.
bool is_model(const clang::Decl* decl);
/// Whether it has `__attribute__((annotate(name)))`.
bool has_mark(const clang::Decl* decl, llvm::StringRef name);

/// A library that has rules is one wherever it is installed, and not only among system headers.
void mark_as_library(clang::Decl* decl);
bool is_marked_as_library(const clang::Decl* decl);

/// `where`, as part of the statement whose text is `statement`.
Location locate(const clang::ASTContext& context, clang::SourceLocation where,
                clang::SourceRange statement = {});

/// Prints `error` as Clang would, with the calls that lead to it and then the request.
void report(const clang::ASTContext& context, const InputError& error, const Location& request);

}  // namespace adjoin

#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SetVector.h>

#include <vector>

namespace adjoin {

/// What a call that is decided at run time could reach, as far as one translation unit shows.
struct Survey {
  explicit Survey(const clang::ASTContext& context);

  std::vector<const clang::CXXRecordDecl*> concrete_classes;  // With virtual functions.
  /// Functions whose address is taken, and the call operators of lambdas that become pointers.
  llvm::SetVector<const clang::FunctionDecl*> pointed_to;
};

/// The call operator of the lambda that `call` converts to a function pointer, or null.
const clang::FunctionDecl* converted_lambda(const clang::Expr* call);

}  // namespace adjoin

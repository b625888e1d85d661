#pragma once

#include <clang/AST/DeclCXX.h>

#include <string>
#include <vector>

namespace adjoin {

/// What opens each namespace around `decl`, outermost first: `inline namespace v1`.
inline std::vector<std::string> namespaces_around(const clang::Decl& decl) {
  std::vector<std::string> openings;
  for (const clang::DeclContext* scope = decl.getDeclContext(); scope; scope = scope->getParent()) {
    if (const auto* space = llvm::dyn_cast<clang::NamespaceDecl>(scope)) {
      openings.insert(openings.begin(), (space->isInline() ? "inline namespace " : "namespace ") +
                                            space->getName().str());
    }
  }
  return openings;
}

/// Visits what `scope` declares, looking into namespaces and `extern "C"` after visiting them.
inline void for_each_outer_decl(const clang::DeclContext& scope,
                                llvm::function_ref<void(clang::Decl&)> visit) {
  for (clang::Decl* decl : scope.decls()) {
    visit(*decl);
    if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(decl))
      for_each_outer_decl(*llvm::cast<clang::DeclContext>(decl), visit);
  }
}

}  // namespace adjoin

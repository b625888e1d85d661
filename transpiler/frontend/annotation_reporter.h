#pragma once

#include <clang/Basic/Diagnostic.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <cstddef>

namespace adjoin {

/// Reports mistakes in annotations. Messages are in Clang's format: `%0` is the first argument.
class AnnotationReporter {
 public:
  explicit AnnotationReporter(clang::DiagnosticsEngine& engine) : engine_(engine) {}

  template <unsigned N>
  clang::DiagnosticBuilder error(clang::SourceLocation at, const char (&message)[N]) const {
    return engine_.Report(at, engine_.getCustomDiagID(clang::DiagnosticsEngine::Error, message));
  }

  template <unsigned N>
  clang::DiagnosticBuilder note(clang::SourceLocation at, const char (&message)[N]) const {
    return engine_.Report(at, engine_.getCustomDiagID(clang::DiagnosticsEngine::Note, message));
  }

  /// Adds a note with a fix-it if `typo`, the token at `at`, is close to one of `names`.
  void suggest(clang::SourceLocation at, llvm::StringRef typo,
               llvm::ArrayRef<llvm::StringRef> names) const {
    llvm::StringRef best;
    std::size_t limit = typo.size() / 3 + 1;
    for (llvm::StringRef name : names) {
      const unsigned distance = typo.edit_distance_insensitive(name);
      if (distance > limit || distance >= typo.size()) continue;
      if (!best.empty() && distance == limit) continue;
      best = name;
      limit = distance;
    }
    if (!best.empty())
      note(at, "did you mean '%0'?") << best << clang::FixItHint::CreateReplacement(at, best);
  }

 private:
  clang::DiagnosticsEngine& engine_;
};

}  // namespace adjoin

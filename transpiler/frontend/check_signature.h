#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "transpiler/frontend/annotation_syntax.h"
#include "transpiler/frontend/parameter_list.h"
#include "transpiler/frontend/shadow_types.h"

namespace adjoin {

/// The signature that an annotation implies: the primal's parameters in order, each listed one
/// followed by its shadow, and last the shadow of the result.
class ExpectedSignature {
 public:
  ExpectedSignature(clang::Sema& sema, const AnnotationSyntax& syntax,
                    const PrimalParameters& primal, const std::vector<bool>& shadowed);

  /// How many parameters and results of `declared` are wrong, missing or surplus.
  std::size_t distance(const clang::FunctionDecl& declared) const;

  /// Reports the first difference, with the whole right signature as a fix-it.
  bool check(const clang::FunctionDecl& declared) const;

 private:
  struct Slot {
    TypeChoices types;
    std::string name;
    std::string description;  // Such as "the adjoint of 'x'".
    bool is_shadow = false;
  };

  bool accepts(const Slot& slot, clang::QualType type) const;
  bool accepts_result(clang::QualType type) const;
  void report_difference(const clang::FunctionDecl& declared) const;
  void suggest(const clang::FunctionDecl& declared) const;

  clang::ASTContext& context_;
  AnnotationReporter report_;
  const clang::FunctionDecl& primal_;
  std::vector<Slot> slots_;
};

}  // namespace adjoin

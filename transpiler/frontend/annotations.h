#pragma once

#include <clang/Basic/SourceLocation.h>

#include <cstdint>
#include <vector>

namespace clang {
class Expr;
class FunctionDecl;
class NamedDecl;
}  // namespace clang

namespace adjoin {

/// What an annotation says about one of the primal's parameters.
struct ListedParameter {
  enum class Role : std::uint8_t { Constant, Listed, Scratch };
  Role role = Role::Constant;
  /// The stated length: an integer prvalue over the primal's own `ParmVarDecl`s and `this`.
  const clang::Expr* length = nullptr;
  /// Parameters with the same non-negative number may point into the same memory.
  int overlap_group = -1;
};

/// An ADJOIN_FORWARD, ADJOIN_REVERSE or ADJOIN_GRADIENT whose signature has been checked.
struct DerivativeAnnotation {
  enum class Kind : std::uint8_t { Forward, Reverse, Gradient };
  Kind kind = Kind::Forward;
  clang::SourceLocation location;
  const clang::FunctionDecl* primal = nullptr;  // The definition, instantiated if need be.
  const clang::FunctionDecl* derivative = nullptr;
  /// One entry for each parameter of the primal, after one for `this` if it has an object.
  std::vector<ListedParameter> parameters;
  bool lists_return = false;
  bool strong_zero = false;
  bool exact = false;
};

/// The annotations of a translation unit, in source order.
struct Annotations {
  /// Leaves out derivatives that are already defined.
  std::vector<DerivativeAnnotation> derivatives;
  /// Canonical functions and function templates named by ADJOIN_INACTIVE.
  std::vector<const clang::NamedDecl*> inactive;

  struct Rule {
    clang::SourceLocation location;
    /// The canonical functions and function templates that the annotation's name finds.
    std::vector<const clang::NamedDecl*> primals;
    /// The function or function template after the annotation.
    const clang::NamedDecl* tangent = nullptr;
    /// For each parameter of the primal, whether the rule takes a tangent after it. The list's
    /// names are those of the rule's own parameters, as library headers leave theirs unnamed.
    std::vector<bool> has_tangent;
  };
  /// Every ADJOIN_FORWARD_RULE. Each lists `return`.
  std::vector<Rule> rules;
};

}  // namespace adjoin

#include "transpiler/frontend/check_signature.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/QualTypeNames.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace adjoin {
namespace {

using clang::QualType;

/// `type name`, in a form that is valid in any namespace.
std::string declaration_text(const clang::ASTContext& context, QualType type,
                             llvm::StringRef name) {
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string text;
  llvm::raw_string_ostream stream(text);
  clang::TypeName::getFullyQualifiedType(type, context).print(stream, policy, name);
  return text;
}

}  // namespace

ExpectedSignature::ExpectedSignature(clang::Sema& sema, const AnnotationSyntax& syntax,
                                     const PrimalParameters& primal,
                                     const std::vector<bool>& shadowed)
    : context_(sema.Context), report_(sema.getDiagnostics()), primal_(primal.function()) {
  using Kind = AnnotationSyntax::Kind;
  const bool forward = syntax.kind == Kind::Forward || syntax.kind == Kind::ForwardRule;
  for (std::size_t i = 0; i < primal.size(); ++i) {
    const auto& [decl, type, written] = primal[i];
    const std::string name = decl ? written.str() : "self";
    const std::string quoted =
        written.empty() ? "parameter " + std::to_string(i + 1) : "'" + written.str() + "'";
    slots_.push_back({{type}, name, quoted});
    if (!shadowed[i]) continue;
    slots_.push_back(
        {forward ? tangent_types(sema, type) : adjoint_types(sema, type, syntax.location),
         "d_" + name, (forward ? "the tangent of " : "the adjoint of ") + quoted, true});
  }

  const QualType result = primal_.getReturnType().getNonReferenceType().getUnqualifiedType();
  if (!syntax.lists_return() || result->isVoidType()) return;
  if (forward) {
    slots_.push_back(
        {{context_.getLValueReferenceType(result)}, "d_result", "the tangent of 'return'", true});
  } else {
    slots_.push_back({{result, context_.getLValueReferenceType(result.withConst())},
                      "seed",
                      "the seed of 'return'",
                      true});
  }
}

bool ExpectedSignature::accepts(const Slot& slot, QualType type) const {
  return llvm::any_of(
      slot.types, [&](QualType choice) { return context_.hasSameUnqualifiedType(choice, type); });
}

bool ExpectedSignature::accepts_result(QualType type) const {
  return type->isVoidType() || context_.hasSameUnqualifiedType(type, primal_.getReturnType());
}

std::size_t ExpectedSignature::distance(const clang::FunctionDecl& declared) const {
  std::size_t wrong = std::max<std::size_t>(slots_.size(), declared.getNumParams());
  for (const auto [slot, parameter] : llvm::zip(slots_, declared.parameters()))
    wrong -= accepts(slot, parameter->getType());
  return wrong + declared.isVariadic() + !accepts_result(declared.getReturnType());
}

bool ExpectedSignature::check(const clang::FunctionDecl& declared) const {
  if (distance(declared) == 0) return true;
  report_difference(declared);
  suggest(declared);
  return false;
}

void ExpectedSignature::report_difference(const clang::FunctionDecl& declared) const {
  const std::size_t count = declared.getNumParams();
  std::size_t i = 0;
  while (i < count && i < slots_.size() && accepts(slots_[i], declared.getParamDecl(i)->getType()))
    ++i;

  if (i < slots_.size() && (i == count || (count < slots_.size() && slots_[i].is_shadow))) {
    report_.error(i < count ? declared.getParamDecl(i)->getBeginLoc() : declared.getLocation(),
                  "%0 lacks a parameter for %1, of type %2")
        << &declared << slots_[i].description << slots_[i].types.front();
  } else if (i < slots_.size()) {
    const clang::ParmVarDecl* parameter = declared.getParamDecl(i);
    report_.error(parameter->getLocation(), "%0 must have type %1, not %2")
        << slots_[i].description << slots_[i].types.front() << parameter->getType()
        << parameter->getSourceRange();
  } else if (i < count || declared.isVariadic()) {
    report_.error(i < count ? declared.getParamDecl(i)->getLocation() : declared.getLocation(),
                  "%0 has too many parameters: its annotation calls for %1")
        << &declared << static_cast<unsigned>(slots_.size());
  } else {
    report_.error(declared.getLocation(), "%0 must return %select{%1, as %2 does, or |}3'void'")
        << &declared << primal_.getReturnType() << &primal_ << primal_.getReturnType()->isVoidType()
        << declared.getReturnTypeSourceRange();
  }
}

void ExpectedSignature::suggest(const clang::FunctionDecl& declared) const {
  // Where the declaration has the right shape, its author's names and choices are kept.
  const bool same_shape = declared.getNumParams() == slots_.size();
  std::vector<std::string> parameters;
  for (const auto [i, slot] : llvm::enumerate(slots_)) {
    const clang::ParmVarDecl* own = same_shape ? declared.getParamDecl(i) : nullptr;
    const QualType type =
        own && accepts(slot, own->getType()) ? own->getType() : slot.types.front();
    parameters.push_back(declaration_text(context_, type, own ? own->getName() : slot.name));
  }
  const std::string list = "(" + llvm::join(parameters, ", ") + ")";
  const bool keeps_result = accepts_result(declared.getReturnType());
  const QualType result = (keeps_result ? declared : primal_).getReturnType();

  const auto note = report_.note(declared.getLocation(), "the annotation calls for '%0'");
  note << declaration_text(context_, result, declared.getNameAsString() + list);
  const clang::FunctionTypeLoc written = declared.getFunctionTypeLoc();
  if (!written || written.getLParenLoc().isMacroID()) return;
  if (!keeps_result)
    note << clang::FixItHint::CreateReplacement(written.getReturnLoc().getSourceRange(),
                                                declaration_text(context_, result, ""));
  note << clang::FixItHint::CreateReplacement(written.getParensRange(), list);
}

}  // namespace adjoin

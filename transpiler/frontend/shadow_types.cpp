#include "transpiler/frontend/shadow_types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace adjoin {
namespace {

using clang::QualType;

const clang::ClassTemplateSpecializationDecl* as_std(QualType type, llvm::StringRef name) {
  const auto* instance =
      llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return instance && instance->isInStdNamespace() && instance->getName() == name ? instance
                                                                                 : nullptr;
}

QualType element_of(const clang::ClassTemplateSpecializationDecl& container) {
  return container.getTemplateArgs()[0].getAsType();
}

/// `container` with another element type, and its size if it has one.
QualType with_element(clang::Sema& sema, const clang::ClassTemplateSpecializationDecl& container,
                      QualType element, clang::SourceLocation at) {
  clang::TemplateArgumentListInfo arguments(at, at);
  arguments.addArgument(sema.getTrivialTemplateArgumentLoc(element, {}, at));
  const clang::TemplateArgument& size = container.getTemplateArgs()[1];
  // All ones is `std::dynamic_extent`, the default.
  if (size.getKind() == clang::TemplateArgument::Integral && !size.getAsIntegral().isAllOnes())
    arguments.addArgument(sema.getTrivialTemplateArgumentLoc(size, size.getIntegralType(), at));
  return sema.CheckTemplateIdType(clang::ElaboratedTypeKeyword::None,
                                  clang::TemplateName(container.getSpecializedTemplate()), at,
                                  arguments, nullptr, /*ForNestedNameSpecifier=*/false);
}

/// Drops `const` at every level. Types that have none keep their spelling.
QualType without_const(clang::Sema& sema, QualType type, clang::SourceLocation at) {
  clang::ASTContext& context = sema.Context;
  QualType result = type.getUnqualifiedType();
  if (const clang::ConstantArrayType* array = context.getAsConstantArrayType(type)) {
    result = context.getConstantArrayType(without_const(sema, array->getElementType(), at),
                                          array->getSize(), nullptr, array->getSizeModifier(), 0);
  } else if (type->isPointerType()) {
    result = context.getPointerType(without_const(sema, type->getPointeeType(), at));
  }
  for (const char* name : {"span", "vector", "array"}) {
    const auto* container = as_std(type, name);
    if (!container) continue;
    const QualType element = without_const(sema, element_of(*container), at);
    if (!context.hasSameType(element, element_of(*container)))
      result = with_element(sema, *container, element, at);
  }
  return result.isNull() || context.hasSameType(result, type) ? type : result;
}

bool is_mutable_reference(QualType type) {
  return type->isReferenceType() && !type->getPointeeType().isConstQualified();
}

class FloatingDataSearch {
 public:
  FloatingDataSearch(clang::Sema& sema, clang::SourceLocation at) : sema_(sema), at_(at) {}

  bool finds(QualType qualified) {
    const clang::Type* type = qualified.getCanonicalType()->getBaseElementTypeUnsafe();
    if (type->isFloatingType()) return true;
    if (type->isPointerOrReferenceType()) return finds(type->getPointeeType());
    if (!type->isRecordType() || !seen_.insert(type).second) return false;
    if (!sema_.isCompleteType(at_, QualType(type, 0))) return false;
    const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
    return llvm::any_of(record->fields(), [&](auto* field) { return finds(field->getType()); }) ||
           llvm::any_of(record->bases(), [&](auto& base) { return finds(base.getType()); }) ||
           finds_in_arguments(*record);
  }

 private:
  // Node-based containers reach their elements through untyped pointers.
  bool finds_in_arguments(const clang::CXXRecordDecl& record) {
    const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&record);
    return instance && llvm::any_of(instance->getTemplateArgs().asArray(), [&](auto& argument) {
             return argument.getKind() == clang::TemplateArgument::Type &&
                    finds(argument.getAsType());
           });
  }

  clang::Sema& sema_;
  clang::SourceLocation at_;
  llvm::SmallPtrSet<const clang::Type*, 8> seen_;
};

}  // namespace

TypeChoices tangent_types(clang::Sema& sema, QualType primal) {
  const QualType value = primal.getNonReferenceType().getUnqualifiedType();
  if (is_mutable_reference(primal) || primal->isPointerType() || value->isArrayType())
    return {primal};
  if (primal->isReferenceType()) return {primal, value};
  return {value, sema.Context.getLValueReferenceType(value.withConst())};
}

TypeChoices adjoint_types(clang::Sema& sema, QualType primal, clang::SourceLocation at) {
  const QualType value = without_const(sema, primal.getNonReferenceType(), at);
  const QualType reference = sema.Context.getLValueReferenceType(value);
  if (!is_view(value) || is_mutable_reference(primal)) return {reference};
  if (!primal->isReferenceType()) return {value};
  return {sema.Context.getLValueReferenceType(value.withConst()), reference, value};
}

bool is_view(QualType type) { return type->isPointerType() || as_std(type, "span"); }

bool is_writable(QualType type) {
  if (is_mutable_reference(type)) return true;
  const QualType value = type.getNonReferenceType();
  if (!is_view(value)) return false;
  const QualType element =
      value->isPointerType() ? value->getPointeeType() : element_of(*as_std(value, "span"));
  return !element.isConstQualified() || is_writable(element);
}

bool holds_floating_data(clang::Sema& sema, QualType type, clang::SourceLocation at) {
  return FloatingDataSearch(sema, at).finds(type);
}

}  // namespace adjoin

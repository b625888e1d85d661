#include "transpiler/frontend/requests.h"

#include <clang/Lex/Preprocessor.h>

#include "transpiler/frontend/lowering.h"

namespace adjoin {
namespace {

using clang::QualType;

/// How the declaration spells a parameter, without its name and its own `const`.
Parameter describe(const clang::ParmVarDecl& parameter, TypeLowering& types) {
  const QualType type = parameter.getType();
  Parameter described;
  described.passing = type->isReferenceType()          ? Parameter::Passing::Reference
                      : types.lower(type)->is_scalar() ? Parameter::Passing::Value
                                                       : Parameter::Passing::Object;
  described.location = locate(parameter.getASTContext(), parameter.getLocation());
  llvm::raw_string_ostream stream(described.declaration);
  type.getUnqualifiedType().print(stream, types.policy(), "$");
  return described;
}

void describe_shadow(RequestedParameter& requested, const clang::ParmVarDecl& shadow,
                     TypeLowering& types) {
  requested.shadow = describe(shadow, types);
  const Type* type = types.lower(shadow.getType());
  requested.shadow_type = type->is_scalar() ? type : pointer_to(type);
}

void describe_definition(Request& request, const clang::FunctionDecl& derivative,
                         const TypeLowering& types) {
  std::string name = derivative.getNameAsString();
  for (const clang::DeclContext* scope = derivative.getDeclContext(); scope;
       scope = scope->getParent()) {
    if (const auto* space = llvm::dyn_cast<clang::NamespaceDecl>(scope)) {
      request.namespaces.insert(
          request.namespaces.begin(),
          (space->isInline() ? "inline namespace " : "namespace ") + space->getName().str());
    } else if (const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(scope)) {
      name.insert(0, record->getName().str() + "::");
    }
  }
  // One that a header declares is defined in the output of every source that includes it.
  const clang::SourceManager& sources = derivative.getASTContext().getSourceManager();
  const bool is_shared = !sources.isInMainFile(sources.getExpansionLoc(derivative.getLocation())) &&
                         derivative.isExternallyVisible() && !derivative.isInlined();
  request.head = is_shared ? "ADJOIN_SHARED_DEFINITION " : "";
  request.head += types.spell(derivative.getReturnType()) + " " + name;
}

}  // namespace

Function* Lowering::lower_length(const clang::FunctionDecl* primal, const clang::Expr* length) {
  if (!length) return nullptr;
  Function& function = helpers_.emplace_back();
  FunctionLowering(*this, *primal, function).lower_as_result(length);
  return &function;
}

Request Lowering::request(const DerivativeAnnotation& annotation) {
  const clang::FunctionDecl& derivative = *annotation.derivative;
  Request request;
  request.mode = static_cast<Request::Mode>(annotation.kind);
  request.location = locate(context, annotation.location);
  if (!annotation.primal->hasBody()) {
    throw InputError(request.location, "nested derivatives are not supported yet",
                     {{locate(context, annotation.primal->getLocation()),
                       "'" + annotation.primal->getNameAsString() + "' is itself a derivative"}});
  }
  request.name = derivative.getNameAsString();
  request.primal_name = annotation.primal->getNameAsString();
  request.strong_zero = annotation.strong_zero;
  request.exact = annotation.exact;
  request.result_type = types.lower(annotation.primal->getReturnType());
  request.returns_result = !derivative.getReturnType()->isVoidType();
  if (annotation.primal->getReturnType()->isPointerOrReferenceType() &&
      (annotation.lists_return || annotation.primal->getReturnType()->isReferenceType())) {
    throw InputError(
        request.location,
        "the derivative of a function that returns a pointer or a reference is not supported",
        {{nullptr, "differentiate a function that returns the value itself"}});
  }
  describe_definition(request, derivative, types);
  request.primal = &function(annotation.primal);

  unsigned next = 0;
  for (const auto& [index, listed] : llvm::enumerate(annotation.parameters)) {
    RequestedParameter& requested = request.parameters.emplace_back();
    requested.role = static_cast<RequestedParameter::Role>(listed.role);
    const bool is_object = index == 0 && has_object(annotation.primal);
    requested.name = is_object ? "this" : request.primal->body.argument(index)->name;
    requested.length = lower_length(annotation.primal, listed.length);
    requested.declared = describe(*derivative.getParamDecl(next++), types);
    requested.declared.location = request.primal->parameters[index].location;
    requested.declared.overlap_group = listed.overlap_group;
    if (listed.role != ListedParameter::Role::Listed) continue;
    const clang::ParmVarDecl& shadow = *derivative.getParamDecl(next++);
    // A declaration alone does not instantiate the types of its parameters.
    static_cast<void>(
        sema.isCompleteType(shadow.getLocation(), shadow.getType().getNonReferenceType()));
    describe_shadow(requested, shadow, types);
  }
  if (annotation.lists_return || request.mode == Request::Mode::Gradient)
    request.result.role = RequestedParameter::Role::Listed;
  if (next < derivative.getNumParams())
    describe_shadow(request.result, *derivative.getParamDecl(next), types);
  return request;
}

ParseResult for_each_request(const ParseOptions& options,
                             const std::function<void(const Request&, const IsMacro&)>& derive) {
  return parse(options, [&](clang::Sema& sema, const Annotations& annotations) {
    const IsMacro is_macro = [&](const std::string& name) {
      return sema.getPreprocessor().isMacroDefined(name);
    };
    Lowering lowering(sema, annotations);
    for (const DerivativeAnnotation& annotation : annotations.derivatives) {
      try {
        derive(lowering.request(annotation), is_macro);
      } catch (const InputError& error) {
        report(lowering.context, error, locate(lowering.context, annotation.location));
      }
    }
  });
}

}  // namespace adjoin

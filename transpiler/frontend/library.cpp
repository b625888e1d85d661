// Finds what stands in for a function: a forward rule, a model of its body, or nothing at all.
#include <clang/Sema/Overload.h>
#include <clang/Sema/Template.h>
#include <clang/Sema/TemplateDeduction.h>

#include "transpiler/frontend/lowering.h"

namespace adjoin {
namespace {

using clang::FunctionDecl;
using clang::QualType;
using llvm::dyn_cast;

bool names(const clang::NamedDecl* named, const FunctionDecl* function) {
  const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  const clang::FunctionTemplateDecl* primary = function->getPrimaryTemplate();
  return named == function->getCanonicalDecl() ||
         (pattern && named == pattern->getCanonicalDecl()) ||
         (primary && named == primary->getCanonicalDecl());
}

QualType first_floating_parameter(const FunctionDecl* function) {
  for (const clang::ParmVarDecl* parameter : function->parameters()) {
    const QualType type = parameter->getType().getNonReferenceType();
    if (type->isRealFloatingType()) return type.getCanonicalType().getUnqualifiedType();
  }
  return {};
}

const FunctionDecl* instantiate(clang::Sema& sema, const clang::NamedDecl* tangent, QualType real) {
  const auto* generic = dyn_cast<clang::FunctionTemplateDecl>(tangent);
  if (!generic) return llvm::cast<FunctionDecl>(tangent);
  if (real.isNull()) return nullptr;
  const clang::SourceLocation where = generic->getLocation();
  clang::TemplateArgumentListInfo arguments(where, where);
  arguments.addArgument(
      {clang::TemplateArgument(real), sema.Context.getTrivialTypeSourceInfo(real, where)});
  clang::sema::TemplateDeductionInfo info(where);
  FunctionDecl* instance = nullptr;
  const auto outcome = sema.DeduceTemplateArguments(
      const_cast<clang::FunctionTemplateDecl*>(generic), &arguments, instance, info);
  return outcome == clang::TemplateDeductionResult::Success ? instance : nullptr;
}

bool fits(const FunctionDecl* tangent, const std::vector<bool>& has_tangent,
          const FunctionDecl* primal) {
  if (has_tangent.size() != primal->getNumParams() || has_object(primal)) return false;
  unsigned next = 0;
  for (unsigned i = 0; i < has_tangent.size(); next += has_tangent[i++] ? 2 : 1) {
    if (!clang::ASTContext::hasSameUnqualifiedType(tangent->getParamDecl(next)->getType(),
                                                   primal->getParamDecl(i)->getType()))
      return false;
  }
  return true;
}

/// The functions of this name in a namespace below `adjoin::detail`.
clang::UnresolvedSet<4> find_models(clang::ASTContext& context, const char* family,
                                    const std::string& name) {
  const clang::DeclContext* scope = context.getTranslationUnitDecl();
  for (const char* part : {"adjoin", "detail", family})
    scope = scope ? scope->lookup(&context.Idents.get(part)).find_first<clang::NamespaceDecl>()
                  : nullptr;
  clang::UnresolvedSet<4> found;
  if (scope)
    for (clang::NamedDecl* decl : scope->lookup(&context.Idents.get(name))) found.addDecl(decl);
  return found;
}

bool keeps_size(const std::string& model) {
  return llvm::is_contained({"element", "at", "front", "back", "empty"}, model) ||
         model.ends_with("begin") || model.ends_with("end");
}

std::string vector_model_name(const FunctionDecl* method) {
  if (llvm::isa<clang::CXXConstructorDecl>(method)) return "construct";
  if (method->getOverloadedOperator() == clang::OO_Equal) return "assign_from";
  if (method->getOverloadedOperator() == clang::OO_Subscript) return "element";
  return method->getNameAsString();
}

}  // namespace

bool Lowering::is_inactive(const FunctionDecl* function) const {
  return llvm::any_of(annotations_.inactive,
                      [&](const auto* named) { return names(named, function); });
}

std::string Lowering::library_name(const FunctionDecl* function) const {
  std::string name = function->getNameAsString();
  if (name.starts_with("__builtin_")) name.erase(0, std::strlen("__builtin_"));
  const QualType real = first_floating_parameter(function);
  if (real.isNull()) return name;
  if (name == "abs") return "fabs";
  const char suffix = real == context.FloatTy ? 'f' : real == context.LongDoubleTy ? 'l' : '\0';
  // `erf(float)`, `modf(float)` and `ceil(long double)` end in these letters anyway.
  const bool is_suffix = name.back() == suffix &&
                         !llvm::is_contained({"erf", "modf", "ceil", "isinf", "isnormal"}, name);
  if (is_suffix) name.pop_back();
  return name;
}

const Rule* Lowering::rule_for(const FunctionDecl* function) {
  if (is_inactive(function)) return nullptr;
  const std::string name = in_library(function) ? library_name(function) : "";
  // Later rules come first, so that the user's replace Adjoin's.
  for (const Annotations::Rule& rule : llvm::reverse(annotations_.rules)) {
    const auto matches = [&](const clang::NamedDecl* primal) {
      return names(primal, function) || (in_library(primal) && primal->getNameAsString() == name);
    };
    if (llvm::none_of(rule.primals, matches)) continue;
    const FunctionDecl* tangent =
        instantiate(sema, rule.tangent, first_floating_parameter(function));
    if (tangent && fits(tangent, rule.has_tangent, function)) return lower_rule(rule, tangent);
  }
  return nullptr;
}

const Rule* Lowering::lower_rule(const Annotations::Rule& annotation, const FunctionDecl* tangent) {
  if (const auto known = rules_.find(tangent); known != rules_.end()) return &known->second;
  const Location location = locate(context, annotation.location);
  const FunctionDecl* definition = definition_of(tangent);
  if (!definition) throw InputError(location, "this rule has no body");
  Rule& rule = rules_[tangent];
  rule.has_tangent = annotation.has_tangent;
  Function& wrapper = *(rule.body = &helpers_.emplace_back());
  wrapper.name = tangent->getNameAsString();
  wrapper.in_library = true;
  Builder builder(wrapper.body);
  auto hidden = std::make_shared<SourcePoint>(*location);
  hidden->in_library = true;  // Messages and comments skip the wrapper, and name the call.
  builder.location = hidden;
  wrapper.location = location;
  try {
    Function& body = function(definition);
    Values arguments;
    for (const clang::ParmVarDecl* parameter : definition->parameters().drop_back()) {
      const QualType declared = parameter->getType();
      const Type* type = types.lower(declared.getNonReferenceType());
      const bool is_input =
          !declared->isReferenceType() || declared->getPointeeType().isConstQualified();
      if (!type->is_scalar() || !is_input || (type->is_pointer() && reaches_floats(type)))
        throw InputError(locate(context, parameter->getLocation()),
                         "rules for arrays, classes and output parameters are not supported yet");
      arguments.push_back(wrapper.add_parameter(type, ""));
      if (declared->isReferenceType()) {
        Value* copy = builder.local(type, "");
        builder.store(copy, std::exchange(arguments.back(), copy));
      }
    }
    const Type* real = types.lower(definition->getReturnType());
    if (!real->is_float()) throw InputError(location, "a rule must return a floating value");
    arguments.push_back(builder.local(real, ""));
    Op* call = builder.make(OpKind::Call, arguments, real);
    call->callee = &body;
    wrapper.body.yield()->set_operands({call->result(), builder.load(arguments.back())});
  } catch (const InputError&) {
    rule.body = nullptr;
    throw;
  }
  return &rule;
}

const FunctionDecl* Lowering::model_for(const FunctionDecl* function) {
  if (!in_library(function)) return nullptr;
  llvm::SmallVector<QualType> parameters;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  if (method) {
    if (!has_object(method) || !types.lower(method->getThisType())->element->is_vector())
      return nullptr;
    if (!types.lower(method->getThisType())->element->cleans_itself &&
        !keeps_size(vector_model_name(method)))
      return nullptr;
    parameters.push_back(context.getLValueReferenceType(method->getFunctionObjectParameterType()));
  }
  for (const clang::ParmVarDecl* parameter : function->parameters())
    if (!is_std(parameter->getType().getNonReferenceType()->getAsCXXRecordDecl(), "allocator"))
      parameters.push_back(parameter->getType());
  const auto models = method ? find_models(context, "vector_model", vector_model_name(method))
                             : find_models(context, "function_model", library_name(function));
  if (models.empty()) return nullptr;

  const clang::SourceLocation where = function->getLocation();
  llvm::SmallVector<clang::Expr*> arguments;
  for (const QualType type : parameters) {
    arguments.push_back(new (context) clang::OpaqueValueExpr(
        where, type.getNonReferenceType(), clang::Expr::getValueKindForType(type)));
  }
  clang::OverloadCandidateSet candidates(where, clang::OverloadCandidateSet::CSK_Normal);
  sema.AddFunctionCandidates(models, arguments, candidates);
  clang::OverloadCandidateSet::iterator best = nullptr;
  if (candidates.BestViableFunction(sema, where, best) != clang::OR_Success) return nullptr;
  // The call's arguments are lowered for the original, so the model must take just the same.
  for (const auto& [wanted, taken] : llvm::zip(parameters, best->Function->parameters()))
    if (!same_shape(types.lower(wanted), types.lower(taken->getType()))) return nullptr;
  return best->Function;
}

}  // namespace adjoin

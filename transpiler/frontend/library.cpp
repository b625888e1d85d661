// Finds what stands in for a function: a forward rule, a model of its body, or nothing at all.
#include <clang/Sema/Overload.h>
#include <clang/Sema/Template.h>
#include <llvm/Support/Path.h>

#include "transpiler/frontend/lowering.h"

#include "transpiler/frontend/rule_instances.h"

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

/// The functions of this name in a namespace.
clang::UnresolvedSet<4> find_in(clang::ASTContext& context, std::initializer_list<const char*> path,
                                const std::string& name) {
  const clang::DeclContext* scope = context.getTranslationUnitDecl();
  for (const char* part : path)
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

/// `pow(float, int)` returns a float in Clang's device code, and a double in host code.
bool differ_in_precision(const FunctionDecl* rule, const FunctionDecl* function) {
  const QualType own = rule->getReturnType(), wanted = function->getReturnType();
  return in_library(rule) && own->isRealFloatingType() && wanted->isRealFloatingType() &&
         !clang::ASTContext::hasSameUnqualifiedType(own, wanted);
}

std::string model_name(const FunctionDecl* method) {
  if (llvm::isa<clang::CXXConstructorDecl>(method)) return "construct";
  switch (method->getOverloadedOperator()) {
    case clang::OO_Equal:
      return "assign_from";
    case clang::OO_Subscript:
      return "element";
    case clang::OO_PlusEqual:
      return "add";
    case clang::OO_MinusEqual:
      return "subtract";
    case clang::OO_StarEqual:
      return "multiply";
    case clang::OO_SlashEqual:
      return "divide";
    case clang::OO_Slash:
      return "quotient";
    default:
      return method->getNameAsString();
  }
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
  const bool is_suffix =
      name.back() == suffix && !name.ends_with("half") &&
      !llvm::is_contained({"erf", "modf", "ceil", "isinf", "isnormal", "normcdf"}, name);
  if (is_suffix) name.pop_back();
  return name;
}

const Rule* Lowering::rule_for(const FunctionDecl* function) {
  const auto [entry, is_new] = rules_.try_emplace(function->getCanonicalDecl());
  Rule& rule = entry->second;
  if (!is_new || is_inactive(function)) return rule.form_for(true) ? &rule : nullptr;

  const std::string name = in_library(function) ? library_name(function) : "";
  std::vector<std::tuple<Rule::Form*, const Annotations::Rule*, const FunctionDecl*>> found;
  const Annotations::Rule* misfit = nullptr;
  rule.in_library = true;
  // Later rules come first, so that the user's replace Adjoin's.
  for (const Annotations::Rule& annotation : llvm::reverse(annotations_.rules)) {
    const auto matches = [&](const clang::NamedDecl* primal) {
      return names(primal, function) || (in_library(primal) && primal->getNameAsString() == name);
    };
    std::optional<Rule::Form>& form = annotation.is_reverse ? rule.reverse : rule.forward;
    const bool is_overruled =
        annotation.is_reverse && !rule.in_library && in_library(annotation.tangent);
    if (form || is_overruled || llvm::none_of(annotation.primals, matches)) continue;
    const FunctionDecl* instance = fitting_instance(sema, annotation, function);
    if (!instance && !in_library(function) && annotation.primals.size() == 1 &&
        annotation.tangent->isTemplateDecl())
      misfit = &annotation;
    if (!instance || differ_in_precision(instance, function)) continue;
    form = {
        nullptr, annotation.has_tangent, {}, annotation.is_pure_output, annotation.lists_return};
    rule.in_library &= in_library(annotation.tangent);
    found.emplace_back(&*form, &annotation, instance);
  }
  // To differentiate the body instead would silently give another answer.
  if (misfit && !(misfit->is_reverse ? rule.reverse : rule.forward)) {
    rules_.erase(entry);
    throw InputError(
        locate(context, misfit->location),
        "no instance of this rule fits '" + function->getNameAsString() + "' as it is called",
        {{nullptr, "give the rule the same template parameters as its function"}});
  }
  if (found.empty()) return nullptr;

  // A rule calls its own function, so it must be known before its body is lowered.
  for (const auto& [form, annotation, instance] : found) lower_rule(*form, *annotation, instance);
  find_batched(rule, function);
  const std::string qualified = function->getQualifiedNameAsString();
  rule.on_device =
      qualified.starts_with("adjoin::cublas::") || qualified.starts_with("adjoin::cufft::");
  const FunctionDecl* source = in_library(function) ? model_for(function) : function;
  if (const FunctionDecl* own = source ? definition_of(source) : nullptr) {
    try {
      rule.primal = &this->function(own);
    } catch (const InputError&) {
      rule.primal = nullptr;  // That may be just why it has a rule.
    }
  }
  return &rule;
}

void Lowering::lower_rule(Rule::Form& form, const Annotations::Rule& annotation,
                          const FunctionDecl* instance) {
  const FunctionDecl* definition = definition_of(instance);
  if (!definition) throw InputError(locate(context, annotation.location), "this rule has no body");
  for (const clang::Expr* length : annotation.lengths)
    form.lengths.push_back(lower_length(definition, length));
  form.body = &function(definition);
}

void Lowering::find_batched(Rule& rule, const FunctionDecl* function) const {
  const auto batched = find_in(context, {"adjoin", "batched"}, function->getNameAsString());
  if (batched.empty() || (!in_library(function) && !function->isExternC())) return;
  const clang::SourceManager& sources = context.getSourceManager();
  const llvm::StringRef file =
      sources.getFilename(sources.getFileLoc((*batched.begin())->getLocation()));
  rule.batched_name = "adjoin::batched::" + function->getNameAsString();
  rule.batched_header = "adjoin/" + llvm::sys::path::filename(file).str();
}

const FunctionDecl* Lowering::model_for(const FunctionDecl* function) {
  if (!in_library(function)) return nullptr;
  llvm::SmallVector<QualType> parameters;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  const char* space = "function_model";
  if (method) {
    if (!has_object(method)) return nullptr;
    const Type* owner = types.lower(method->getThisType())->element;
    if ((!owner->is_vector() && !owner->is_complex) ||
        (!owner->cleans_itself && !keeps_size(model_name(method))))
      return nullptr;
    space = owner->is_complex ? "complex_model" : "vector_model";
    parameters.push_back(context.getLValueReferenceType(method->getFunctionObjectParameterType()));
  }
  for (const clang::ParmVarDecl* parameter : function->parameters()) {
    const auto* record = parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
    if (!is_std(record, "allocator") && !is_runtime(record, "TensorAllocator"))
      parameters.push_back(parameter->getType());
  }
  const auto models = find_in(
      context, {"adjoin", "detail", space},
      method || function->isOverloadedOperator() ? model_name(function) : library_name(function));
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

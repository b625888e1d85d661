#include "transpiler/frontend/spell_template.h"

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringExtras.h>

#include "transpiler/frontend/cuda_library.h"

namespace adjoin {
namespace {

using clang::PrintingPolicy;
using clang::QualType;

std::string name_or(const clang::NamedDecl& decl, const char* stem, std::size_t number) {
  return decl.getIdentifier() ? decl.getName().str() : stem + std::to_string(number);
}

std::string declaration(QualType type, std::string name, const PrintingPolicy& policy) {
  if (const auto* pack = type->getAs<clang::PackExpansionType>()) {
    type = pack->getPattern();
    name.insert(0, "...");
  }
  std::string text;
  llvm::raw_string_ostream stream(text);
  type.print(stream, policy, name);
  return text;
}

std::string requirement(const clang::Expr* condition, const PrintingPolicy& policy) {
  if (!condition) return "";
  std::string text = " requires ";
  llvm::raw_string_ostream stream(text);
  condition->printPretty(stream, nullptr, policy);
  return text + " ";
}

/// Without its default, which a second declaration may not repeat.
std::string template_parameter(const clang::NamedDecl& parameter, const std::string& name,
                               const PrintingPolicy& policy) {
  const auto* type = llvm::dyn_cast<clang::TemplateTypeParmDecl>(&parameter);
  if (!type) return declaration(llvm::cast<clang::ValueDecl>(parameter).getType(), name, policy);
  std::string kind;
  llvm::raw_string_ostream stream(kind);
  if (const clang::TypeConstraint* constraint = type->getTypeConstraint())
    constraint->print(stream, policy);
  return (kind.empty() ? "class" : kind) + (type->isParameterPack() ? "... " : " ") + name;
}

std::string comparison(const std::string& name, const clang::TemplateArgument& argument,
                       const TypeLowering& types) {
  const std::string value = types.spell(argument);
  if (argument.getKind() == clang::TemplateArgument::Type)
    return "std::is_same_v<" + name + ", " + value + ">";
  if (argument.getKind() == clang::TemplateArgument::Pack)
    return "std::is_same_v<std::tuple<" + name + "...>, std::tuple<" + value + ">>";
  return name + " == " + value;
}

std::string passed_on(const clang::ParmVarDecl& parameter, const std::string& name) {
  const QualType type = parameter.getType();
  if (type->isLValueReferenceType() || type->isPointerType() || type->isBuiltinType()) return name;
  // Device code cannot call `std::forward`.
  return "static_cast<decltype(" + name + ")&&>(" + name + ")" +
         (parameter.isParameterPack() ? "..." : "");
}

std::string instantiation(const clang::FunctionDecl& instance, const TypeLowering& types) {
  const Target target = target_of(instance);
  if (!instance.isExternallyVisible() || target == Target::Device) return "";
  return std::string("template ") + qualifiers_of(target) +
         declaration(instance.getType().getCanonicalType(),
                     instance.getNameAsString() + "<" + spell_arguments(instance, types) + ">",
                     types.policy()) +
         ";";
}

}  // namespace

std::string spell_arguments(const clang::FunctionDecl& instance, const TypeLowering& types) {
  const clang::TemplateArgument arguments(instance.getTemplateSpecializationArgs()->asArray());
  std::string list = types.spell(arguments);
  if (list.ends_with(", ")) list.resize(list.size() - 2);  // An empty pack.
  return list;
}

std::optional<TemplateInstance> spell_template(const clang::FunctionDecl& derivative,
                                               const TypeLowering& types) {
  if (!derivative.getPrimaryTemplate()) return std::nullopt;
  const clang::FunctionTemplateDecl& generic = *derivative.getPrimaryTemplate();
  const clang::FunctionDecl& pattern = *generic.getTemplatedDecl();
  const PrintingPolicy& policy = types.policy();

  std::vector<std::string> template_parameters, conditions, parameters, arguments;
  for (const auto [i, parameter] : llvm::enumerate(*generic.getTemplateParameters())) {
    const std::string name = name_or(*parameter, "Parameter", i);
    template_parameters.push_back(template_parameter(*parameter, name, policy));
    conditions.push_back(
        comparison(name, derivative.getTemplateSpecializationArgs()->get(i), types));
  }
  for (const auto [i, parameter] : llvm::enumerate(pattern.parameters())) {
    const std::string name = name_or(*parameter, "argument", i);
    parameters.push_back(declaration(parameter->getType(), name, policy));
    arguments.push_back(passed_on(*parameter, name));
  }
  const std::string declarator =
      pattern.getNameAsString() + "(" + llvm::join(parameters, ", ") + ")";
  const bool result_trails =
      pattern.getType()->castAs<clang::FunctionProtoType>()->hasTrailingReturn();
  const std::string result = pattern.getReturnType().getAsString(policy);
  return TemplateInstance{
      .template_head =
          "template <" + llvm::join(template_parameters, ", ") + ">" +
          requirement(generic.getTemplateParameters()->getRequiresClause(), policy) + "\n" +
          qualifiers_of(target_of(pattern)) +
          (result_trails ? "auto " + declarator + " -> " + result : result + " " + declarator) +
          requirement(pattern.getTrailingRequiresClause().ConstraintExpr, policy),
      .arguments = llvm::join(arguments, ", "),
      .condition = llvm::join(conditions, " && "),
      .instantiation = instantiation(derivative, types)};
}

}  // namespace adjoin

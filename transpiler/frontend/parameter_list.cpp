#include "transpiler/frontend/parameter_list.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>

namespace adjoin {

PrimalParameters::PrimalParameters(clang::FunctionDecl& primal,
                                   const clang::FunctionDecl* annotated)
    : function_(primal) {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&primal);
  if (method && method->isImplicitObjectMemberFunction()) {
    parameters_.push_back({nullptr, method->getFunctionObjectParameterReferenceType(), {}});
    add_name("this", 0);
  }
  for (clang::ParmVarDecl* decl : primal.parameters())
    parameters_.push_back({decl, decl->getType().getUnqualifiedType(), {}});

  if (annotated) add_names(*annotated);
  const clang::FunctionDecl* pattern = primal.getTemplateInstantiationPattern();
  const clang::FunctionDecl& written = pattern ? *pattern : primal;
  if (const clang::FunctionDecl* definition = written.getDefinition()) add_names(*definition);
  for (const clang::FunctionDecl* declaration : written.redecls()) add_names(*declaration);
}

void PrimalParameters::add_names(const clang::FunctionDecl& declaration) {
  std::size_t index = size() - function_.getNumParams();
  for (const clang::ParmVarDecl* decl : declaration.parameters()) {
    if (decl->isParameterPack()) return;  // One name for any number of parameters.
    add_name(decl->getName(), index++);
  }
}

void PrimalParameters::add_name(llvm::StringRef name, std::size_t index) {
  if (name.empty() || find(name)) return;
  names_.push_back(name);
  indices_.push_back(index);
  if (parameters_[index].name.empty()) parameters_[index].name = name;
}

void PrimalParameters::rename(llvm::StringRef name, std::size_t index) {
  names_.insert(names_.begin(), name);
  indices_.insert(indices_.begin(), index);
  parameters_[index].name = name;
}

std::optional<std::size_t> PrimalParameters::find(llvm::StringRef name) const {
  const auto* found = llvm::find(names_, name);
  if (found == names_.end()) return std::nullopt;
  return indices_[found - names_.begin()];
}

std::vector<bool> PrimalParameters::listed_by(const AnnotationSyntax& syntax) const {
  std::vector<bool> is_listed(size());
  for (const ListedName& listed : syntax.listed)
    if (const auto index = find(listed.name); index && !listed.is_scratch) is_listed[*index] = true;
  return is_listed;
}

}  // namespace adjoin

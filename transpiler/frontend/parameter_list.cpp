#include "transpiler/frontend/parameter_list.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/Sema.h>

#include "transpiler/frontend/shadow_types.h"

namespace adjoin {

PrimalParameters::PrimalParameters(clang::FunctionDecl& primal) : function_(primal) {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&primal);
  if (method && method->isImplicitObjectMemberFunction()) {
    parameters_.push_back({nullptr, method->getFunctionObjectParameterReferenceType(), {}});
    add_name("this", 0);
  }
  for (clang::ParmVarDecl* decl : primal.parameters())
    parameters_.push_back({decl, decl->getType().getUnqualifiedType(), {}});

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

std::optional<std::size_t> PrimalParameters::find(llvm::StringRef name) const {
  const auto* found = llvm::find(names_, name);
  if (found == names_.end()) return std::nullopt;
  return indices_[found - names_.begin()];
}

std::vector<bool> PrimalParameters::shadowed_by(const AnnotationSyntax& syntax) const {
  std::vector<bool> shadowed(size());
  for (const ListedName& listed : syntax.listed)
    if (const auto index = find(listed.name); index && !listed.is_scratch) shadowed[*index] = true;
  return shadowed;
}

namespace {

using Role = ListedParameter::Role;

/// Each method reports what it finds wrong and returns false.
class ListChecker {
 public:
  ListChecker(clang::Sema& sema, const AnnotationSyntax& syntax, const PrimalParameters& primal)
      : sema_(sema),
        report_(sema.getDiagnostics()),
        syntax_(syntax),
        primal_(primal),
        parameters_(primal.size()) {}

  std::optional<std::vector<ListedParameter>> check() {
    bool ok = true;
    for (const ListedName& listed : syntax_.listed) ok &= assign_role(listed);
    for (std::size_t group = 0; ok && group < syntax_.overlaps.size(); ++group)
      ok = join(syntax_.overlaps[group], static_cast<int>(group));
    if (ok && lists_something() && check_result()) return parameters_;
    return std::nullopt;
  }

 private:
  std::optional<std::size_t> find(const ListedName& listed) const {
    if (const auto index = primal_.find(listed.name)) return index;
    const clang::FunctionDecl* function = &primal_.function();
    if (listed.name == "this") {
      report_.error(listed.location, "%0 has no 'this': it is not a non-static member function")
          << function;
    } else {
      report_.error(listed.location, "%0 has no parameter named '%1'") << function << listed.name;
      report_.suggest(listed.location, listed.name, primal_.names());
    }
    report_.note(function->getLocation(), "%0 declared here") << function;
    return std::nullopt;
  }

  bool assign_role(const ListedName& listed) {
    const auto index = find(listed);
    if (!index) return false;
    const clang::QualType type = primal_[*index].type;
    const bool view = is_view(type.getNonReferenceType());
    const auto fail = [&](const auto& message) {
      report_.error(listed.location, message) << listed.name << type;
      return false;
    };
    if (parameters_[*index].role != Role::Constant) return fail("'%0' is listed twice");
    parameters_[*index].role = listed.is_scratch ? Role::Scratch : Role::Listed;
    if (!holds_floating_data(sema_, type, listed.location))
      return fail("'%0' cannot carry a derivative: its type %1 holds no floating-point data");
    if (type->isRValueReferenceType())
      return fail("listing '%0', an rvalue reference, is not supported yet");
    if (!listed.length.empty() && !view)
      return fail("'%0' takes no length: its type %1 is not a pointer or a span");
    if (listed.is_scratch && !is_writable(type))
      return fail("'%0' cannot be scratch: nothing can be written through its type %1");
    if (listed.is_scratch && view && listed.length.empty())
      return fail("the scratch buffer '%0' needs a length, as in 'scratch(%0[n])'");
    return true;
  }

  // Groups that share a parameter become one: overlap(a, b), overlap(b, c).
  bool join(const std::vector<ListedName>& names, int group) {
    for (const ListedName& listed : names) {
      const auto index = find(listed);
      if (!index) return false;
      const clang::QualType type = primal_[*index].type;
      if (parameters_[*index].role != Role::Listed) {
        report_.error(listed.location, "'%0' is in 'overlap' but is not listed") << listed.name;
        return false;
      }
      if (type->isScalarType() && !type->isPointerType()) {
        report_.error(listed.location, "'%0' is passed by value, so it cannot overlap")
            << listed.name;
        return false;
      }
      const int earlier = parameters_[*index].overlap_group;
      for (ListedParameter& other : parameters_)
        if (earlier >= 0 && other.overlap_group == earlier) other.overlap_group = group;
      parameters_[*index].overlap_group = group;
    }
    return true;
  }

  bool lists_something() const {
    if (llvm::is_contained(primal_.shadowed_by(syntax_), true)) return true;
    report_.error(syntax_.location, "%0 must list at least one parameter of %1")
        << syntax_.macro << &primal_.function();
    return false;
  }

  bool check_result() const {
    const clang::QualType result = primal_.function().getReturnType();
    const auto fail = [&](clang::SourceLocation at, const auto& message) {
      report_.error(at, message) << &primal_.function() << result;
      return false;
    };
    if (syntax_.kind == AnnotationSyntax::Kind::Gradient) {
      if (!result.getNonReferenceType()->isRealFloatingType())
        return fail(syntax_.location,
                    "ADJOIN_GRADIENT needs a real scalar result, but %0 returns %1; "
                    "use ADJOIN_REVERSE");
      if (syntax_.lists_return())
        return fail(syntax_.return_location,
                    "ADJOIN_GRADIENT fixes the seed of 'return' at 1; "
                    "to pass a seed, use ADJOIN_REVERSE");
    }
    if (syntax_.lists_return() && !holds_floating_data(sema_, result, syntax_.return_location))
      return fail(syntax_.return_location, "'return' cannot carry a derivative: %0 returns %1");
    return true;
  }

  clang::Sema& sema_;
  AnnotationReporter report_;
  const AnnotationSyntax& syntax_;
  const PrimalParameters& primal_;
  std::vector<ListedParameter> parameters_;
};

}  // namespace

std::optional<std::vector<ListedParameter>> check_parameter_list(clang::Sema& sema,
                                                                 const AnnotationSyntax& syntax,
                                                                 const PrimalParameters& primal) {
  return ListChecker(sema, syntax, primal).check();
}

}  // namespace adjoin

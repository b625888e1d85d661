#include "transpiler/frontend/read_annotations.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/Sema.h>

#include <utility>

#include "transpiler/frontend/check_signature.h"
#include "transpiler/frontend/length_expression.h"
#include "transpiler/frontend/parameter_list.h"
#include "transpiler/frontend/resolve_primal.h"

namespace adjoin {
namespace {

using clang::FunctionDecl;
using Kind = AnnotationSyntax::Kind;

DerivativeAnnotation::Kind derivative_kind(Kind kind) {
  if (kind == Kind::Forward) return DerivativeAnnotation::Kind::Forward;
  return kind == Kind::Reverse ? DerivativeAnnotation::Kind::Reverse
                               : DerivativeAnnotation::Kind::Gradient;
}

class Reader {
 public:
  explicit Reader(clang::Parser& parser)
      : parser_(parser), sema_(parser.getActions()), report_(sema_.getDiagnostics()) {}

  Annotations read(const std::vector<PlacedAnnotation>& placed) {
    for (const PlacedAnnotation& annotation : placed) {
      const AnnotationSyntax& syntax = annotation.syntax;
      if (!annotation.context) {
        report_.error(syntax.location, "%0 must stand at namespace scope") << syntax.macro;
      } else if (syntax.kind == Kind::Inactive) {
        llvm::append_range(result_.inactive, find_functions(sema_, annotation));
      } else if (!annotation.next || !annotation.next->getAsFunction()) {
        report_.error(syntax.location, "%0 must be followed by the declaration of a function")
            << syntax.macro;
      } else if (is_first_annotation(annotation)) {
        syntax.kind == Kind::ForwardRule ? read_rule(annotation) : read_derivative(annotation);
      }
    }
    return std::move(result_);
  }

 private:
  bool is_first_annotation(const PlacedAnnotation& annotation) {
    const FunctionDecl* function = annotation.next->getAsFunction()->getCanonicalDecl();
    const clang::SourceLocation location = annotation.syntax.location;
    const auto [earlier, first] = annotated_.try_emplace(function, location);
    if (first) return true;
    // A header of declarations needs no include guard, so the same annotation may come twice.
    const clang::SourceManager& sources = sema_.getSourceManager();
    const auto place = [&](clang::SourceLocation at) {
      const auto [file, offset] = sources.getDecomposedExpansionLoc(at);
      return std::pair(sources.getFileEntryForID(file), offset);
    };
    if (place(location) != place(earlier->second)) {
      report_.error(location, "%0 already has an annotation") << function;
      report_.note(earlier->second, "the earlier annotation is here");
    }
    return false;
  }

  void read_derivative(const PlacedAnnotation& annotation) {
    const AnnotationSyntax& syntax = annotation.syntax;
    const FunctionDecl& derivative = *annotation.next->getAsFunction();
    if (!can_be_derivative(derivative)) return;
    FunctionDecl* function = resolve_primal(sema_, annotation, derivative);
    if (!function) return;
    const PrimalParameters primal(*function);
    auto parameters = check_parameter_list(sema_, syntax, primal);
    if (!parameters) return;
    if (!ExpectedSignature(sema_, syntax, primal, primal.shadowed_by(syntax)).check(derivative))
      return;
    if (derivative.isDefined() || !can_be_primal(*function, syntax)) return;

    for (const ListedName& listed : syntax.listed) {
      const auto index = primal.find(listed.name);
      if (index && !listed.length.empty())
        (*parameters)[*index].length = parse_length(parser_, listed, primal, *annotation.context);
    }
    result_.derivatives.push_back({.kind = derivative_kind(syntax.kind),
                                   .location = syntax.location,
                                   .primal = function,
                                   .derivative = &derivative,
                                   .parameters = std::move(*parameters),
                                   .lists_return = syntax.lists_return(),
                                   .order = {},
                                   .unbatched_result_shadow = {},
                                   .strong_zero = syntax.strong_zero,
                                   .exact = syntax.exact});
  }

  bool can_be_derivative(const FunctionDecl& derivative) const {
    const clang::SourceLocation at = derivative.getLocation();
    if (derivative.getTemplatedKind() != FunctionDecl::TK_NonTemplate) {
      report_.error(at, "a derivative that is a template is not supported yet");
      report_.note(at, "declare one derivative for each instance, as in 'f<double>'");
    } else if (llvm::isa<clang::CXXMethodDecl>(derivative)) {
      report_.error(at, "a derivative must be a free function");
    } else if (derivative.getType()->castAs<clang::FunctionProtoType>()->isNothrow()) {
      report_.error(at, "a derivative cannot be 'noexcept': it may throw 'adjoin::Error'")
          << clang::FixItHint::CreateRemoval(derivative.getExceptionSpecSourceRange());
    } else if (derivative.isConstexpr()) {
      report_.error(at, "a derivative cannot be 'constexpr'");
    } else {
      return true;
    }
    return false;
  }

  bool can_be_primal(const FunctionDecl& primal, const AnnotationSyntax& syntax) const {
    const clang::SourceLocation at = syntax.primal.front().getLocation();
    if (primal.isVariadic()) {
      report_.error(at, "cannot differentiate %0: it has a variable argument list") << &primal;
    } else if (!primal.hasBody() && !annotated_.contains(primal.getCanonicalDecl())) {
      report_.error(at, "cannot differentiate %0: it has no visible body") << &primal;
    } else {
      return true;
    }
    report_.note(primal.getLocation(), "%0 declared here") << &primal;
    return false;
  }

  void read_rule(const PlacedAnnotation& annotation) {
    const AnnotationSyntax& syntax = annotation.syntax;
    FunctionDecl& tangent = *annotation.next->getAsFunction();
    const std::vector<clang::NamedDecl*> primals = find_functions(sema_, annotation);
    if (primals.empty()) return;
    if (!syntax.lists_return()) {
      report_.error(syntax.location, "a rule that does not list 'return' is not supported yet");
      return;
    }
    if (!tangent.isDefined()) {
      report_.error(tangent.getLocation(), "the rule %0 has no visible body") << &tangent;
      return;
    }
    auto has_tangent = find_tangents(syntax, tangent);
    if (!has_tangent || !fits_a_primal(syntax, tangent, primals, *has_tangent)) return;
    result_.rules.push_back({.location = syntax.location,
                             .primals = {primals.begin(), primals.end()},
                             .tangent = llvm::cast<clang::NamedDecl>(annotation.next),
                             .has_tangent = std::move(*has_tangent),
                             .lengths = {},
                             .lists_return = true});
  }

  /// Reads which parameters have a tangent off the rule's own parameter names.
  std::optional<std::vector<bool>> find_tangents(const AnnotationSyntax& syntax,
                                                 FunctionDecl& rule) const {
    const PrimalParameters own(rule);
    std::vector<bool> listed_at(own.size());
    for (const ListedName& listed : syntax.listed) {
      const auto index = listed.name == "this" && own.size() > 0 ? 0 : own.find(listed.name);
      if (!index) {
        report_.error(listed.location, "the rule %0 has no parameter named '%1'")
            << &rule << listed.name;
        report_.suggest(listed.location, listed.name, own.names());
        return std::nullopt;
      }
      if (listed.is_scratch || listed_at[*index]) {
        report_.error(listed.location, "'%0' %select{is listed twice|cannot be scratch in a rule}1")
            << listed.name << listed.is_scratch;
        return std::nullopt;
      }
      listed_at[*index] = true;
    }
    std::vector<bool> has_tangent;
    std::size_t slot = 0;
    for (; slot + 1 < own.size(); slot += listed_at[slot] ? 2 : 1)
      has_tangent.push_back(listed_at[slot]);
    if (slot + 1 == own.size() && own[slot].type->isLValueReferenceType() &&
        is_writable(own[slot].type) && std::ssize(syntax.listed) == llvm::count(has_tangent, true))
      return has_tangent;
    report_.error(rule.getLocation(),
                  "the rule %0 must take a tangent after each listed parameter, "
                  "and last a reference to the tangent of the result")
        << &rule;
    return std::nullopt;
  }

  /// A rule that fits no overload would never be used. Templates are matched at each call instead.
  bool fits_a_primal(const AnnotationSyntax& syntax, const FunctionDecl& rule,
                     llvm::ArrayRef<clang::NamedDecl*> primals,
                     const std::vector<bool>& has_tangent) const {
    if (rule.isTemplated() || llvm::any_of(primals, llvm::IsaPred<clang::FunctionTemplateDecl>))
      return true;
    std::optional<ExpectedSignature> closest;
    for (clang::NamedDecl* decl : primals) {
      const PrimalParameters primal(*decl->getAsFunction());
      std::vector<bool> shadowed = has_tangent;
      shadowed.resize(primal.size());
      ExpectedSignature expected(sema_, syntax, primal, shadowed);
      if (!closest || expected.distance(rule) < closest->distance(rule))
        closest.emplace(std::move(expected));
    }
    return closest && closest->check(rule);
  }

  clang::Parser& parser_;
  clang::Sema& sema_;
  AnnotationReporter report_;
  Annotations result_;
  llvm::DenseMap<const FunctionDecl*, clang::SourceLocation> annotated_;
};

}  // namespace

Annotations read_annotations(clang::Parser& parser, const std::vector<PlacedAnnotation>& placed) {
  return Reader(parser).read(placed);
}

}  // namespace adjoin

#include "transpiler/frontend/read_annotations.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/Sema.h>

#include <utility>

#include "transpiler/frontend/read_derivative.h"
#include "transpiler/frontend/read_rule.h"
#include "transpiler/frontend/resolve_primal.h"
#include "transpiler/frontend/template_instances.h"

namespace adjoin {
namespace {

using clang::FunctionDecl;
using FirstAnnotations = llvm::DenseMap<const FunctionDecl*, clang::SourceLocation>;

bool is_first_annotation(clang::Sema& sema, const PlacedAnnotation& annotation,
                         FirstAnnotations& annotated) {
  const FunctionDecl* function = annotation.next->getAsFunction()->getCanonicalDecl();
  const clang::SourceLocation location = annotation.syntax.location;
  const auto [earlier, first] = annotated.try_emplace(function, location);
  if (first) return true;
  // A header of declarations needs no include guard, so the same annotation may come twice.
  const clang::SourceManager& sources = sema.getSourceManager();
  const auto place = [&](clang::SourceLocation at) {
    const auto [file, offset] = sources.getDecomposedExpansionLoc(at);
    return std::pair(sources.getFileEntryForID(file), offset);
  };
  if (place(location) != place(earlier->second)) {
    const AnnotationReporter report(sema.getDiagnostics());
    report.error(location, "%0 already has an annotation") << function;
    report.note(earlier->second, "the earlier annotation is here");
  }
  return false;
}

}  // namespace

Annotations read_annotations(clang::Parser& parser, const std::vector<PlacedAnnotation>& placed,
                             bool has_other_sources) {
  clang::Sema& sema = parser.getActions();
  const AnnotationReporter report(sema.getDiagnostics());
  Annotations result;
  FirstAnnotations annotated;
  KnownFunctions known;
  known.has_other_sources = has_other_sources;
  std::vector<const PlacedAnnotation*> derivatives;
  for (const PlacedAnnotation& annotation : placed) {
    const AnnotationSyntax& syntax = annotation.syntax;
    FunctionDecl* next = annotation.next ? annotation.next->getAsFunction() : nullptr;
    if (!annotation.context) {
      report.error(syntax.location, "%0 must stand at namespace scope") << syntax.macro;
    } else if (syntax.kind == AnnotationSyntax::Kind::Inactive) {
      llvm::append_range(result.inactive, find_functions(sema, annotation));
    } else if (!next) {
      report.error(syntax.location, "%0 must be followed by the declaration of a function")
          << syntax.macro;
    } else if (!is_first_annotation(sema, annotation, annotated)) {
      continue;
    } else if (syntax.is_rule()) {
      const std::vector<clang::NamedDecl*> primals = find_functions(sema, annotation);
      known.with_rules.insert_range(primals);
      if (auto rule = read_rule(parser, annotation, primals))
        result.rules.push_back(std::move(*rule));
    } else {
      known.derivatives[next->getCanonicalDecl()] = next;
      derivatives.push_back(&annotation);
    }
  }
  // These come last, as what stands in for a primal's body may be annotated further down.
  const auto read = [&](const PlacedAnnotation& annotation) {
    auto derivative = read_derivative(parser, annotation, known);
    if (derivative && !derivative->derivative->isDefined())
      result.derivatives.push_back(std::move(*derivative));
  };
  std::vector<const PlacedAnnotation*> templates;
  for (const PlacedAnnotation* annotation : derivatives) {
    if (!annotation->next->isTemplateDecl())
      read(*annotation);
    else if (check_template(sema, *annotation))
      templates.push_back(annotation);
  }
  for_each_instance(sema, templates, read);
  return result;
}

}  // namespace adjoin

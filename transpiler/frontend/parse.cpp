#include "transpiler/frontend/parse.h"

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "transpiler/frontend/annotation_pragma.h"
#include "transpiler/frontend/compiler_flags.h"
#include "transpiler/frontend/cuda_flags.h"
#include "transpiler/frontend/late_rules.h"
#include "transpiler/frontend/nvcc_flags.h"
#include "transpiler/frontend/nvcc_macros.h"
#include "transpiler/frontend/read_annotations.h"

namespace adjoin {
namespace {

/// Drives the parser itself, because lengths are parsed after the end of the file.
class AnnotatedParse : public clang::SyntaxOnlyAction {
 public:
  explicit AnnotatedParse(bool has_other_sources) : has_other_sources_(has_other_sources) {}

  std::optional<Annotations> annotations;

 private:
  void EndSourceFileAction() override {
    evaluated_.reset();
    parser_.reset();
  }

  void ExecuteAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    auto* pragma = new AnnotationPragma;  // The preprocessor owns its handlers.
    preprocessor.AddPragmaHandler(pragma);
    auto* late_rules = new LateRules;
    preprocessor.AddPragmaHandler(late_rules);
    preprocessor.AddPragmaHandler(new LateMacros);
    if (compiler.getLangOpts().CUDA)
      preprocessor.addPPCallbacks(hide_nvcc_from_system_headers(preprocessor));
    compiler.createSema(getTranslationUnitKind(), nullptr);
    clang::Sema& sema = compiler.getSema();
    clang::Parser& parser = parser_.emplace(preprocessor, sema, /*SkipFunctionBodies=*/false);
    preprocessor.EnterMainSourceFile();
    if (!preprocessor.getCurrentLexer()) return;
    parser.Initialize();

    evaluated_.emplace(sema, clang::Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
    clang::Parser::DeclGroupPtrTy declarations;
    clang::Sema::ModuleImportState imports{};
    // Stops short of the end of the file, at which Sema would close the translation unit.
    const auto parse_file = [&] {
      while (parser.getCurToken().isNot(clang::tok::eof))
        parser.ParseTopLevelDecl(declarations, imports);
    };
    const bool is_empty = parser.ParseFirstTopLevelDecl(declarations, imports);
    parse_file();
    const clang::SourceLocation end_of_input = parser.getCurToken().getLocation();
    if (!sema.getDiagnostics().hasErrorOccurred()) late_rules->read(parser, parse_file);
    // Adjoin has yet to define an instance of a derivative, perhaps for a type with no linkage.
    sema.PerformPendingInstantiations();
    sema.UndefinedButUsed.clear();
    if (!is_empty) parser.ParseTopLevelDecl(declarations, imports);
    if (sema.getDiagnostics().hasErrorOccurred()) return;

    sema.TUScope = parser.getCurScope();  // Sema forgets it at the end of the file.
    auto placed = pragma->place(*sema.Context.getTranslationUnitDecl());
    // Later rules win, so Adjoin's own go before the user's.
    const auto late = llvm::find_if(placed, [&](const PlacedAnnotation& annotation) {
      return sema.SourceMgr.isBeforeInTranslationUnit(end_of_input, annotation.syntax.location);
    });
    std::rotate(placed.begin(), late, placed.end());
    annotations = read_annotations(parser, placed, has_other_sources_);
    sema.PerformPendingInstantiations();
  }

  bool has_other_sources_;
  std::optional<clang::Parser> parser_;
  std::optional<clang::EnterExpressionEvaluationContext> evaluated_;
};

class AllDependencies : public clang::DependencyCollector {
 public:
  bool needSystemDependencies() override { return true; }

  std::vector<std::string> absolute_paths(llvm::vfs::FileSystem& files) const {
    std::vector<std::string> paths;
    for (const std::string& name : getDependencies()) {
      llvm::SmallString<256> path(name);
      // Build tools cancel `link/..` as text, which names another file if `link` is a symlink.
      if (path.str().contains("..") ? files.getRealPath(name, path) : files.makeAbsolute(path))
        continue;
      llvm::sys::path::remove_dots(path);
      paths.emplace_back(path);
    }
    return paths;
  }
};

std::unique_ptr<clang::CompilerInvocation> make_invocation(
    const ParseOptions& options, const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>& files,
    llvm::raw_ostream& diagnostics) {
  // The driver looks for the standard library relative to where it believes it is.
  llvm::SmallString<256> driver(ADJOIN_CLANG_RESOURCE_DIR "/../../../bin/clang++");
  llvm::sys::path::remove_dots(driver, /*remove_dot_dot=*/true);
  std::vector<const char*> command = {driver.c_str(), "-resource-dir", ADJOIN_CLANG_RESOURCE_DIR};
  llvm::append_values(command, "-D__ADJOIN__", is_cuda(options) ? "-xcuda" : "-xc++",
                      options.input.c_str());
  llvm::append_values(command, "-isystem", options.include_directory.c_str());
  // Warnings are for the user's compiler to give. To GCC, narrowing is one.
  llvm::append_values(command, "-w", "-Wno-c++11-narrowing", "-Qunused-arguments");

  clang::DiagnosticOptions diagnostic_options;
  diagnostic_options.IgnoreWarnings = true;
  clang::CreateInvocationOptions creation;
  creation.VFS = files;
  creation.Diags = clang::CompilerInstance::createDiagnostics(
      *files, diagnostic_options,
      new clang::TextDiagnosticPrinter(diagnostics, diagnostic_options));
  const AnnotationReporter report(*creation.Diags);
  auto flags =
      is_cuda(options) || is_nvcc(options.compiler) ? flags_with_toolkit(options) : options.flags;
  if (flags) flags = flags_for_parsing(*flags);
  if (!flags) {
    report.error({}, "%0") << llvm::toString(flags.takeError());
    return nullptr;
  }
  for (const std::string& flag : *flags) command.push_back(flag.c_str());
  auto invocation = clang::createInvocation(command, creation);
  if (!invocation || creation.Diags->hasErrorOccurred()) return nullptr;
  if (!invocation->getLangOpts().CPlusPlus17) {
    report.error({}, "Adjoin needs -std=c++17 or later");
    return nullptr;
  }

  if (!options.rules_header.empty())
    invocation->getPreprocessorOpts().Includes.push_back(options.rules_header);
  invocation->getDependencyOutputOpts() = {};  // -Wp,-MD,file gets past the flag filter.
  return invocation;
}

}  // namespace

struct ParsedSource::State {
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files = llvm::vfs::createPhysicalFileSystem();
  std::shared_ptr<AllDependencies> dependencies = std::make_shared<AllDependencies>();
  std::optional<clang::CompilerInstance> compiler;
  std::optional<AnnotatedParse> action;
  bool is_open = false;
};

ParsedSource::ParsedSource(const ParseOptions& options, llvm::raw_ostream& diagnostics)
    : state_(std::make_unique<State>()) {
  if (!options.working_directory.empty()) {
    if (const std::error_code error =
            state_->files->setCurrentWorkingDirectory(options.working_directory)) {
      diagnostics << "error: cannot enter '" << options.working_directory
                  << "': " << error.message() << "\n";
      return;
    }
  }
  auto invocation = make_invocation(options, state_->files, diagnostics);
  if (!invocation) return;

  clang::CompilerInstance& compiler = state_->compiler.emplace(std::move(invocation));
  compiler.createVirtualFileSystem(state_->files);
  compiler.createDiagnostics(
      new clang::TextDiagnosticPrinter(diagnostics, compiler.getDiagnosticOpts()));
  compiler.setVerboseOutputStream(diagnostics);
  compiler.addDependencyCollector(state_->dependencies);
  AnnotatedParse& action = state_->action.emplace(options.has_other_sources);
  state_->is_open = compiler.createTarget() &&
                    action.BeginSourceFile(compiler, compiler.getFrontendOpts().Inputs.front());
  if (state_->is_open) llvm::consumeError(action.Execute());
}

ParsedSource::~ParsedSource() {
  if (state_->is_open) state_->action->EndSourceFile();
  if (state_->compiler) state_->compiler->printDiagnosticStats();
}

bool ParsedSource::ok() const {
  return state_->is_open && state_->action->annotations &&
         !state_->compiler->getDiagnostics().hasErrorOccurred();
}

clang::Sema& ParsedSource::sema() const { return state_->compiler->getSema(); }

const Annotations& ParsedSource::annotations() const { return *state_->action->annotations; }

std::vector<std::string> ParsedSource::dependencies() const {
  return state_->dependencies->absolute_paths(*state_->files);
}

}  // namespace adjoin

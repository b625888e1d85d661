#include "transpiler/frontend/parse.h"

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "transpiler/frontend/annotation_pragma.h"
#include "transpiler/frontend/compiler_flags.h"
#include "transpiler/frontend/read_annotations.h"

namespace adjoin {
namespace {

using Use = std::function<void(clang::Sema&, const Annotations&)>;

/// Sets aside the macros of the user's code, so that `#define n 100` cannot reach into a rule.
class HiddenMacros {
 public:
  explicit HiddenMacros(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {
    for (const auto& entry : preprocessor.macros()) {
      auto* name = const_cast<clang::IdentifierInfo*>(entry.first);
      clang::MacroInfo* macro = preprocessor.getMacroInfo(name);
      if (macro && !name->getName().starts_with("_") && !name->getName().starts_with("ADJOIN_") &&
          !preprocessor.getSourceManager().isInSystemHeader(macro->getDefinitionLoc()))
        hidden_.emplace_back(name, macro);
    }
    for (const auto& [name, macro] : hidden_) {
      preprocessor.appendMacroDirective(
          name, new (preprocessor.getPreprocessorAllocator())
                    clang::UndefMacroDirective(macro->getDefinitionEndLoc()));
    }
  }
  ~HiddenMacros() {
    for (const auto& [name, macro] : hidden_) preprocessor_.appendDefMacroDirective(name, macro);
  }

 private:
  clang::Preprocessor& preprocessor_;
  std::vector<std::pair<clang::IdentifierInfo*, clang::MacroInfo*>> hidden_;
};

/// Handles `#pragma adjoin_late_rules("header", names...)`. The header is read after the input, and
/// only if that has declared all the names globally, so it can build on a library's own types.
class LateRules : public clang::PragmaHandler {
 public:
  LateRules() : PragmaHandler("adjoin_late_rules") {}

  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer introducer,
                    clang::Token& token) override {
    Header& header = headers_.emplace_back();
    header.location = introducer.Loc;
    for (preprocessor.LexUnexpandedToken(token); token.isNot(clang::tok::eod);
         preprocessor.LexUnexpandedToken(token)) {
      if (token.is(clang::tok::identifier)) header.needs.push_back(token.getIdentifierInfo());
      if (token.isNot(clang::tok::string_literal)) continue;
      header.path = preprocessor.getSourceManager().getFilename(introducer.Loc);
      llvm::sys::path::remove_filename(header.path);
      llvm::sys::path::append(header.path,
                              llvm::StringRef(preprocessor.getSpelling(token)).trim('"'));
    }
  }

  /// Expects the parser at the end of the input, and leaves it there.
  void read(clang::Parser& parser, llvm::function_ref<void()> parse_file) {
    clang::Preprocessor& preprocessor = parser.getPreprocessor();
    const clang::DeclContext* unit = parser.getActions().Context.getTranslationUnitDecl();
    const auto is_missing = [&](const auto* name) { return unit->lookup(name).empty(); };
    for (const Header& header : std::exchange(headers_, {})) {
      if (llvm::any_of(header.needs, is_missing)) continue;
      const auto file = preprocessor.getFileManager().getOptionalFileRef(header.path);
      if (!file) {
        AnnotationReporter(preprocessor.getDiagnostics()).error(header.location, "cannot find %0")
            << header.path.str();
        continue;
      }
      const HiddenMacros hidden(preprocessor);
      // The header acts as if it were included just before the end, which is then read again.
      const clang::Token end = parser.getCurToken();
      preprocessor.EnterTokenStream(
          llvm::ArrayRef(end).copy(preprocessor.getPreprocessorAllocator()),
          /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
      preprocessor.EnterSourceFile(preprocessor.getSourceManager().createFileID(
                                       *file, end.getLocation(), clang::SrcMgr::C_User),
                                   nullptr, end.getLocation());
      parser.ConsumeToken();
      parse_file();
    }
  }

 private:
  struct Header {
    clang::SourceLocation location;
    llvm::SmallString<128> path;
    std::vector<const clang::IdentifierInfo*> needs;
  };
  std::vector<Header> headers_;
};

/// Drives the parser itself, because lengths are parsed after the end of the file.
class AnnotatedParse : public clang::SyntaxOnlyAction {
 public:
  explicit AnnotatedParse(const Use& use) : use_(use) {}

 private:
  void ExecuteAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    auto* pragma = new AnnotationPragma;  // The preprocessor owns its handlers.
    preprocessor.AddPragmaHandler(pragma);
    auto* late_rules = new LateRules;
    preprocessor.AddPragmaHandler(late_rules);
    compiler.createSema(getTranslationUnitKind(), nullptr);
    clang::Sema& sema = compiler.getSema();
    clang::Parser parser(preprocessor, sema, /*SkipFunctionBodies=*/false);
    preprocessor.EnterMainSourceFile();
    if (!preprocessor.getCurrentLexer()) return;
    parser.Initialize();

    const clang::EnterExpressionEvaluationContext evaluated(
        sema, clang::Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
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
    if (!is_empty) parser.ParseTopLevelDecl(declarations, imports);
    if (sema.getDiagnostics().hasErrorOccurred()) return;

    sema.TUScope = parser.getCurScope();  // Sema forgets it at the end of the file.
    auto placed = pragma->place(*sema.Context.getTranslationUnitDecl());
    // Later rules win, so Adjoin's own go before the user's.
    const auto late = llvm::find_if(placed, [&](const PlacedAnnotation& annotation) {
      return sema.SourceMgr.isBeforeInTranslationUnit(end_of_input, annotation.syntax.location);
    });
    std::rotate(placed.begin(), late, placed.end());
    const Annotations annotations = read_annotations(parser, placed);
    sema.PerformPendingInstantiations();
    if (!sema.getDiagnostics().hasErrorOccurred()) use_(sema, annotations);
  }

  const Use& use_;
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
    const ParseOptions& options, const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>& files) {
  // The driver looks for the standard library relative to where it believes it is.
  llvm::SmallString<256> driver(ADJOIN_CLANG_RESOURCE_DIR "/../../../bin/clang++");
  llvm::sys::path::remove_dots(driver, /*remove_dot_dot=*/true);
  std::vector<const char*> command = {driver.c_str(), "-resource-dir", ADJOIN_CLANG_RESOURCE_DIR,
                                      "-D__ADJOIN__", "-xc++",         options.input.c_str()};
  llvm::append_values(command, "-isystem", options.include_directory.c_str());
  // Warnings are for the user's compiler to give. To GCC, narrowing is one.
  llvm::append_values(command, "-w", "-Wno-c++11-narrowing", "-Qunused-arguments");

  clang::DiagnosticOptions diagnostic_options;
  diagnostic_options.IgnoreWarnings = true;
  clang::CreateInvocationOptions creation;
  creation.VFS = files;
  creation.Diags = clang::CompilerInstance::createDiagnostics(*files, diagnostic_options);
  const AnnotationReporter report(*creation.Diags);
  auto flags = flags_for_parsing(options.flags);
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

ParseResult parse(const ParseOptions& options, const Use& use) {
  const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files =
      llvm::vfs::createPhysicalFileSystem();
  if (!options.working_directory.empty()) {
    if (const std::error_code error =
            files->setCurrentWorkingDirectory(options.working_directory)) {
      llvm::errs() << "error: cannot enter '" << options.working_directory
                   << "': " << error.message() << "\n";
      return {};
    }
  }
  auto invocation = make_invocation(options, files);
  if (!invocation) return {};

  clang::CompilerInstance compiler(std::move(invocation));
  compiler.createVirtualFileSystem(files);
  compiler.createDiagnostics();
  const auto dependencies = std::make_shared<AllDependencies>();
  compiler.addDependencyCollector(dependencies);
  AnnotatedParse action(use);
  const bool ok = compiler.ExecuteAction(action);
  return {ok, dependencies->absolute_paths(*files)};
}

}  // namespace adjoin

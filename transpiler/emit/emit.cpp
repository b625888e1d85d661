#include "transpiler/emit/emit.h"

#include <clang/Format/Format.h>

#include <regex>
#include "transpiler/emit/function_printer.h"
#include "transpiler/emit/outline_kernels.h"
#include "transpiler/emit/restore_strides.h"
#include "transpiler/ir/device.h"

namespace adjoin {
namespace {

/// The root and the functions that the output must define for it, in order of their first call.
std::vector<Function*> prepare_functions(Program& program, const Request& request,
                                         Initializers& initializers) {
  std::vector<Function*> functions = {&program.root()};
  for (std::size_t i = 0; i < functions.size(); ++i) {
    outline_kernels(*functions[i], program, request);
    restore_strides(*functions[i]);
    prepare(*functions[i], initializers);
    walk(functions[i]->body, [&](Op& op) {
      if (op.callee && !op.external && !llvm::is_contained(functions, op.callee))
        functions.push_back(op.callee);
      if (op.is(OpKind::Call) && !op.external && functions[i]->target != Target::Host)
        op.callee->target = Target::Device;
    });
  }
  return functions;
}

std::int64_t threads_per_block(const Op& launch) {
  std::int64_t threads = 1;
  for (int axis = 0; axis < BlockIndex; ++axis)
    threads *= extent_of(launch, axis)->is_constant() ? extent_of(launch, axis)->integer : 0;
  return threads;
}

Helpers describe_helpers(llvm::ArrayRef<Function*> functions, FileScope& file) {
  Helpers helpers;
  for (const Function* function : functions.drop_front()) {
    Helper& helper = helpers[function];
    // The prefix keeps it apart from the user's functions, which share its scope.
    helper.name = file.take_name(as_identifier("adjoin_" + function->name));
    for (const auto& [argument, parameter] :
         llvm::zip(function->body.arguments, function->parameters)) {
      const Type* type = argument->type;
      helper.by_reference.push_back(
          type->is_pointer() && !type->element->is_void() &&
          (parameter.passing != Parameter::Passing::Value || type->element == tape_type()));
    }
  }
  for (const Function* function : functions) {
    walk(function->body, [&](Op& op) {
      if (op.is(OpKind::Launch) && op.callee) helpers.at(op.callee).threads = threads_per_block(op);
      if (op.is(OpKind::Global) && op.callee) op.text = helpers.at(op.callee).name;
      for (std::size_t i = 0; calls_helper(op) && i < op.operands().size(); ++i)
        if (op.operand(i)->is_constant()) helpers.at(op.callee).by_reference[i] = false;
    });
  }
  return helpers;
}

std::string in_namespaces(std::string text, const std::vector<std::string>& namespaces) {
  for (const std::string& opening : llvm::reverse(namespaces))
    text = opening + " {\n\n" + text + "\n}  // " + llvm::StringRef(opening).rtrim().str() + "\n";
  return text;
}

std::string formatted(const std::string& code) {
  clang::format::FormatStyle style =
      clang::format::getGoogleStyle(clang::format::FormatStyle::LK_Cpp);
  style.ColumnLimit = 100;
  style.StatementMacros.emplace_back("ADJOIN_FIXED_LOOP");
  style.DerivePointerAlignment = false;
  style.ReflowComments = clang::format::FormatStyle::RCS_Never;
  style.SortIncludes.Enabled = false;
  style.BreakStringLiterals = false;
  style.FixNamespaceComments = false;
  style.LineEnding = clang::format::FormatStyle::LE_LF;
  const clang::tooling::Range all(0, static_cast<unsigned>(code.size()));
  llvm::Expected<std::string> result =
      clang::tooling::applyAllReplacements(code, clang::format::reformat(style, code, all));
  if (result) return *result;
  llvm::consumeError(result.takeError());
  return code;
}

}  // namespace

struct OutputFile::State {
  std::string include_path;
  FileScope scope;
  std::string definitions;
  std::map<std::string, std::string> for_device;  // By name and line.
};

OutputFile::OutputFile(std::string include_path) : state_(std::make_unique<State>()) {
  state_->include_path = std::move(include_path);
}

OutputFile::~OutputFile() = default;

void OutputFile::add(const Request& request, Program& program) {
  FileScope& file = state_->scope;
  file.is_cuda = request.is_cuda;
  file.is_in_input = request.is_global;
  Initializers initializers;
  const std::vector<Function*> functions = prepare_functions(program, request, initializers);
  const Helpers helpers = describe_helpers(functions, file);
  const EffectAnalysis effects(program);
  const IsReserved is_reserved = [&](const std::string& name) {
    return file.is_taken(name) || request.is_macro(name);
  };
  const ProgramContext context{request, effects, initializers, helpers, file, is_reserved};

  std::string declarations;
  std::string definitions;
  for (const Function* function : llvm::drop_begin(functions)) {
    const FunctionPrinter helper(*function, context);
    declarations += helper.signature() + ";\n";
    definitions +=
        comment_lines(function->comment, "///") + helper.signature() + " " + helper.body() + "\n";
  }
  const FunctionPrinter root(program.root(), context);
  std::string own = in_namespaces(
      comment_lines(program.root().comment, "///") + root.signature() + " " + root.body(),
      request.namespaces);
  if (request.target == Target::Both) {
    const auto [first, is_new] =
        state_->for_device.try_emplace(request.name + std::to_string(request.location->line), own);
    if (!is_new && first->second == own) return;
    if (!is_new) {
      state_->definitions.erase(state_->definitions.find(first->second), first->second.size());
      own = "#ifdef __CUDA_ARCH__\n" + first->second + "#else\n" + own + "#endif\n";
    }
  }
  definitions += own;
  state_->definitions += "\n" + file.take_definitions() + declarations + "\n" + definitions;
}

std::string OutputFile::finish() const {
  std::string code = "// Generated by Adjoin; do not edit.\n\n#include \"" + state_->include_path +
                     "\"\n\n#include <adjoin/adjoin.h>\n";
  for (const std::string& header : state_->scope.headers) code += "#include <" + header + ">\n";
  if (state_->scope.has_simd_loops) {
    code +=
        "\n// A loop that is allowed to run in lanes is still right if it does not.\n"
        "#ifdef __clang__\n#pragma clang diagnostic ignored \"-Wpass-failed\"\n#endif\n";
  }
  code += state_->definitions;
  std::erase(code, '\r');
  code = formatted(code);
  if (!state_->scope.is_cuda) return code;
  // The formatter may take a launch's brackets for comparisons.
  static const std::regex opening(R"(\s*<\s+<\s*<\s*|\s*<<\s+<\s*)");
  static const std::regex closing(R"(\s*>\s+>\s*>\s*\(|\s*>>\s+>\s*\()");
  return std::regex_replace(std::regex_replace(code, opening, "<<<"), closing, ">>>(");
}

}  // namespace adjoin

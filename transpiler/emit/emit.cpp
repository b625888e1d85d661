#include "transpiler/emit/emit.h"

#include <clang/Format/Format.h>
#include <llvm/ADT/StringExtras.h>

#include <regex>
#include "runtime/include/adjoin/version.h"
#include "transpiler/emit/function_printer.h"
#include "transpiler/emit/outline_kernels.h"
#include "transpiler/emit/restore_strides.h"
#include "transpiler/emit/type_aliases.h"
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

constexpr llvm::StringLiteral template_parameters =
    "A B C F I K L M N R S T U V W Body Column Count Distance Index Length Number Result Size "
    "Start "
    "Terms Type Value Vector Width";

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

/// A derivative that is a template, with the functions that its instances call.
struct Template {
  std::vector<std::string> namespaces;
  std::vector<std::pair<std::string, TemplateInstance>> instances;

  std::string definition() const {
    const TemplateInstance& first = instances.front().second;
    std::string text = first.template_head + " {\n";
    for (const auto& [function, instance] : instances) {
      text += "if constexpr (" + instance.condition + ") {\nreturn " + function + "(" +
              instance.arguments + ");\n} else ";
    }
    text += "{\nstatic_assert(" + first.condition +
            ", \"Adjoin did not see this instance; give it the compiler's flags\");\n}\n}\n";
    for (const auto& [function, instance] : instances) text += instance.instantiation + "\n";
    return in_namespaces(text, namespaces);
  }
};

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

std::string definition_of(const BorrowedDeclaration& borrowed) {
  const std::string head = borrowed.type ? "[[maybe_unused]] static " +
                                               declare(borrowed.type, borrowed.name, true) + " = "
                                         : "";
  return in_namespaces(head + borrowed.text + ";\n", borrowed.namespaces);
}

}  // namespace

struct OutputFile::State {
  std::string input;
  IncludePath include_path;
  FileScope scope;
  TypeAliases aliases{scope};
  std::string definitions;
  std::map<std::string, std::string> for_device, instance_names;  // By `Request::key`.
  std::map<std::string, Template> templates;
  std::set<std::string> borrowed;
  std::set<std::string> clashing_macros;
  std::map<std::string, std::string> copy_names;  // By the definition of a borrowed constant.

  std::string name_instance(const Request& request, const TemplateInstance& instance);
  std::string borrow(const Surroundings& surroundings, std::string& code);
};

std::string OutputFile::State::name_instance(const Request& request,
                                             const TemplateInstance& instance) {
  std::string& name = instance_names[request.key()];
  if (!name.empty()) return name;
  name = scope.take_name(as_identifier("adjoin_" + request.name + "_" + request.instance));
  Template& owner = templates[llvm::join(request.namespaces, " ") + instance.template_head];
  owner.namespaces = request.namespaces;
  owner.instances.emplace_back(name, instance);
  scope.headers.insert("type_traits");
  if (llvm::StringRef(instance.condition).contains("std::tuple")) scope.headers.insert("tuple");
  return name;
}

/// What must stand before `code`, and does not yet. Renames the constants that it copies again.
std::string OutputFile::State::borrow(const Surroundings& surroundings, std::string& code) {
  std::string includes;
  const auto include = [&](const std::string& name) {
    if (borrowed.insert(name).second) includes += "#include " + name + "\n";
  };
  for (const std::string& name : surroundings.system_headers) include("<" + name + ">");
  for (const std::string& path : surroundings.header_paths) include('"' + include_path(path) + '"');

  std::vector<BorrowedDeclaration> used;
  std::string users = code;
  for (const BorrowedDeclaration& each : llvm::reverse(surroundings.declarations)) {
    if (!llvm::StringRef(users).contains(each.name)) continue;
    users += each.text;
    if (each.type) scope.require(each.type);
    used.insert(used.begin(), each);
  }

  std::string declarations;
  for (BorrowedDeclaration& each : used) {
    // Each derivative has its own stand-in for a private class, so it cannot share such a constant.
    if (each.type) {
      std::string& name = copy_names[definition_of(each)];
      if (name.empty())
        name = borrowed.insert(each.name).second ? each.name : scope.take_name(each.name + "_copy");
      if (name != each.name) {
        const std::regex old_name("\\b" + std::exchange(each.name, name) + "\\b");
        code = std::regex_replace(code, old_name, name);
        for (BorrowedDeclaration& user : used)
          user.text = std::regex_replace(user.text, old_name, name);
      }
    }
    if (const std::string text = definition_of(each); borrowed.insert(text).second)
      declarations += text;
  }
  const std::string needed = aliases.shorten(scope.take_definitions());
  const auto paragraph = [](const std::string& text) { return text.empty() ? "" : text + "\n"; };
  return paragraph(includes) + paragraph(aliases.take_definitions()) + needed +
         paragraph(declarations);
}

OutputFile::OutputFile(const std::string& input, IncludePath include_path, Tracer& tracer)
    : state_(std::make_unique<State>()), tracer_(tracer) {
  state_->input = include_path(input);
  state_->include_path = std::move(include_path);
}

OutputFile::~OutputFile() = default;

std::vector<Remark> OutputFile::add(Request request, const Surroundings& surroundings,
                                    Program& program) {
  FileScope& file = state_->scope;
  file.is_cuda = request.is_cuda;
  file.is_in_input = request.is_global;
  if (surroundings.instance) request.head += state_->name_instance(request, *surroundings.instance);
  // The runtime's further headers come after the input, and its `#define N 100`.
  for (const llvm::StringRef name : llvm::split(template_parameters, ' '))
    if (request.is_macro(name.str())) state_->clashing_macros.insert(name.str());
  Initializers initializers;
  const std::vector<Function*> functions = prepare_functions(program, request, initializers);
  const Helpers helpers = describe_helpers(functions, file);
  const EffectAnalysis effects(program);
  const IsReserved is_reserved = [&](const std::string& name) {
    return file.is_taken(name) || request.is_macro(name);
  };
  std::vector<Remark> caches;
  const ProgramContext context{request, effects,     initializers, helpers,
                               file,    is_reserved, tracer_,      caches};
  const auto definition = [&](const Function& function, const FunctionPrinter& printer) {
    return comment_lines(function.comment, "///") + tracer_.boundary() + printer.signature() +
           tracer_.mark(function.location) + " " + printer.body() + tracer_.boundary();
  };

  std::string declarations;
  std::string definitions;
  for (const Function* function : llvm::drop_begin(functions)) {
    const FunctionPrinter helper(*function, context);
    declarations += helper.signature() + ";\n";
    definitions += definition(*function, helper) + "\n";
  }
  const FunctionPrinter root(program.root(), context);
  std::string own = in_namespaces(definition(program.root(), root), request.namespaces);
  state_->aliases.add_types_of(program);
  for (std::string* code : {&declarations, &definitions, &own})
    *code = state_->aliases.shorten(*code);
  if (request.target == Target::Both) {
    const auto [first, is_new] = state_->for_device.try_emplace(request.key(), own);
    if (!is_new && first->second == own) return {};
    if (!is_new) {
      state_->definitions.erase(state_->definitions.find(first->second), first->second.size());
      own = "#ifdef __CUDA_ARCH__\n" + first->second + "#else\n" + own + "#endif\n";
    }
  }
  definitions += own;
  const std::string borrowed = state_->borrow(surroundings, definitions);
  state_->definitions += "\n" + borrowed + declarations + "\n" + definitions;
  return caches;
}

std::string OutputFile::finish() const {
  std::string code = "// Generated by Adjoin; do not edit.\n\n#include \"" + state_->input +
                     "\"\n\n#include <adjoin/adjoin.h>\n";
  const std::set<std::string> hidden =
      state_->scope.headers.empty() ? std::set<std::string>() : state_->clashing_macros;
  for (const std::string& name : hidden)
    code += "#pragma push_macro(\"" + name + "\")\n#undef " + name + "\n";
  for (const std::string& header : state_->scope.headers) code += "#include <" + header + ">\n";
  for (const std::string& name : hidden) code += "#pragma pop_macro(\"" + name + "\")\n";
  code += "\nstatic_assert(ADJOIN_RUNTIME_VERSION >= " + std::to_string(ADJOIN_RUNTIME_VERSION) +
          ", \"this file needs a newer runtime of Adjoin\");\n";
  if (state_->scope.has_simd_loops) {
    code +=
        "\n// A loop that is allowed to run in lanes is still right if it does not.\n"
        "#ifdef __clang__\n#pragma clang diagnostic ignored \"-Wpass-failed\"\n#endif\n";
  }
  code += state_->definitions;
  for (const auto& [head, each] : state_->templates) code += "\n" + each.definition();
  std::erase(code, '\r');
  code = formatted(tracer_.take_marks(code));
  if (!state_->scope.is_cuda) return code;
  // The formatter may take a launch's brackets for comparisons.
  static const std::regex opening(R"(\s*<\s+<\s*<\s*|\s*<<\s+<\s*)");
  static const std::regex closing(R"(\s*>\s+>\s*>\s*\(|\s*>>\s+>\s*\()");
  return std::regex_replace(std::regex_replace(code, opening, "<<<"), closing, ">>>(");
}

}  // namespace adjoin

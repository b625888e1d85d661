#include "transpiler/driver/input_setup.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <utility>

#include "transpiler/driver/output_files.h"
#include "transpiler/frontend/nvcc_flags.h"

namespace adjoin {
namespace {

namespace fs = std::filesystem;

std::string compiler_of(const clang::tooling::CompileCommand& command) {
  return command.CommandLine.empty() ? "" : command.CommandLine.front();
}

clang::tooling::CompileCommand look_up_command(const std::string& directory,
                                               const std::string& input) {
  fs::path file = directory;
  if (!fs::is_regular_file(file)) file /= "compile_commands.json";
  std::string problem;
  auto database = clang::tooling::JSONCompilationDatabase::loadFromFile(
      file.string(), problem, clang::tooling::JSONCommandLineSyntax::AutoDetect);
  if (!database) throw UsageError("cannot read " + file.string() + ": " + problem);
  // The database may list only the output, which is compiled in the input's place.
  const auto inferring = clang::tooling::inferMissingCompileCommands(std::move(database));
  auto commands = inferring->getCompileCommands(input);
  if (commands.empty()) throw UsageError(file.string() + " has no command for " + input);
  // Inference reads flags as Clang would, and drops the values of nvcc's as if they were inputs.
  const std::string heuristic = commands.front().Heuristic;
  if (llvm::StringRef model = heuristic;
      is_nvcc(compiler_of(commands.front())) && model.consume_front("inferred from ")) {
    const fs::path listed = fs::path(commands.front().Directory) / model.str();
    if (auto original = inferring->getCompileCommands(listed.lexically_normal().string());
        !original.empty())
      commands = std::move(original);
  }
  return std::move(commands.front());
}

std::vector<std::string> expand_response_files(const std::vector<std::string>& flags,
                                               const std::string& directory) {
  llvm::SmallVector<const char*> words;
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  llvm::BumpPtrAllocator storage;
  llvm::cl::ExpansionContext expansion(storage, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = expansion.setCurrentDir(directory).expandResponseFiles(words))
    throw UsageError(llvm::toString(std::move(error)));
  for (const char* word : words)
    if (word[0] == '@')
      throw UsageError(std::string("cannot read the response file ") + (word + 1));
  return {words.begin(), words.end()};
}

}  // namespace

ParseOptions set_up_input(const Options& options, const char* program_name) {
  std::error_code error;
  if (!fs::is_regular_file(options.input, error))
    throw FileError("cannot read", options.input, error ? error.message() : "not a regular file");

  ParseOptions input;
  input.input = options.input;
  input.working_directory = fs::current_path().string();
  input.flags = expand_response_files(options.flags, input.working_directory);
  if (!options.build_directory.empty()) {
    const fs::path path = fs::absolute(options.input);
    input.input = (fs::canonical(path.parent_path()) / path.filename()).string();
    const auto command = look_up_command(options.build_directory, input.input);
    input.working_directory = command.Directory;
    input.compiler = compiler_of(command);
    const auto flags = expand_response_files(command.CommandLine, command.Directory);
    // After `--` come only inputs, and our own flags would be taken for more of them.
    input.flags.insert(input.flags.begin(), flags.begin(), llvm::find(flags, "--"));
  }

  static int anchor = 0;  // Any address inside the executable.
  const fs::path prefix =
      fs::path(llvm::sys::fs::getMainExecutable(program_name, &anchor)).parent_path().parent_path();
  input.include_directory = (prefix / "include").string();
  input.rules_header = (prefix / "share/adjoin/rules/rules.h").string();
  if (!fs::exists(input.rules_header))
    throw FileError("cannot find", input.rules_header, "Adjoin's installation is incomplete");
  return input;
}

}  // namespace adjoin

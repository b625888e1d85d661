#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/raw_ostream.h>

#include <exception>
#include <filesystem>
#include <string>
#include <vector>

#include "transpiler/driver/input_setup.h"
#include "transpiler/driver/options.h"
#include "transpiler/driver/output_files.h"
#include "transpiler/driver/transpile.h"

namespace adjoin {
namespace {

constexpr int success = 0;
constexpr int bad_input = 1;
constexpr int bad_usage = 2;
constexpr int internal_error = 70;  // EX_SOFTWARE

int run(const char* program_name, const std::vector<std::string>& arguments) {
  const Options options = parse_options(arguments);
  if (!options.message.empty()) {
    llvm::outs() << options.message;
    return success;
  }
  // If the input is missing, the two names may have been swapped: keep the file that exists.
  const Inputs inputs = set_up_inputs(options, program_name);
  remove_stale_output(options.output);
  const auto result = transpile(inputs, options);
  if (!result) return bad_input;
  llvm::errs() << result->explanation;
  if (!options.report.empty()) write_output(options.report, result->report);
  if (!options.depfile.empty())
    write_output(options.depfile, depfile_text(options.output, result->dependencies));
  write_output(options.output, result->source);
  return success;
}

int fail(int status, const char* kind, const std::exception& error) {
  llvm::errs() << "adjoin: " << kind << ": " << error.what() << "\n";
  if (status == bad_usage) llvm::errs() << "For usage, run 'adjoin --help'.\n";
  return status;
}

}  // namespace
}  // namespace adjoin

int main(int argc, char** argv) {
  const llvm::InitLLVM crash_reports(argc, argv);
  llvm::setBugReportMsg(
      "Adjoin crashed. Please report this, with the input and the trace below.\n");
  try {
    return adjoin::run(argv[0], {argv + 1, argv + argc});
  } catch (const adjoin::UsageError& error) {
    return adjoin::fail(adjoin::bad_usage, "error", error);
  } catch (const adjoin::FileError& error) {
    return adjoin::fail(adjoin::bad_input, "error", error);
  } catch (const std::filesystem::filesystem_error& error) {
    return adjoin::fail(adjoin::bad_input, "error", error);
  } catch (const std::exception& error) {
    return adjoin::fail(adjoin::internal_error, "internal error", error);
  }
}

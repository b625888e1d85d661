#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "transpiler/driver/pass_runner.h"

namespace adjoin {

/// A mistake on the command line.
struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Options {
  std::string message;  // The answer to --help or --version. If set, there is nothing else to do.
  std::string input;
  std::string output;
  std::string placed_at;  // Where the output will be compiled, if not where it is written.
  std::string depfile;
  std::string report;
  bool explain = false;
  bool line_directives = false;
  std::string build_directory;  // -p
  std::vector<std::string> with;
  std::string with_list;
  std::vector<std::string> flags;  // After `--`.
  PassOptions passes;
};

bool same_file(const std::string& a, const std::string& b);
/// Throws UsageError if `file` is one that Adjoin is about to write.
void check_not_written(const std::string& file, const Options& options);

/// Reads the arguments after the program's name. Throws UsageError.
Options parse_options(std::span<const std::string> arguments);

}  // namespace adjoin

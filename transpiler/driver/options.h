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
  std::string depfile;
  std::string build_directory;     // -p
  std::vector<std::string> flags;  // After `--`.
  PassOptions passes;
};

/// Reads the arguments after the program's name. Throws UsageError.
Options parse_options(std::span<const std::string> arguments);

}  // namespace adjoin

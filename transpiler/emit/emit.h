#pragma once

#include <functional>
#include <memory>
#include <string>

#include "transpiler/ir/request.h"

namespace adjoin {

/// The generated file, built up one derivative at a time.
class OutputFile {
 public:
  /// `include_path` is how the file names its input.
  explicit OutputFile(std::string include_path);
  ~OutputFile();

  /// Defines the derivative whose body is `program`'s root, and the helpers that it calls.
  /// One for host and device comes twice: as the device reads its source, and as the host does.
  /// May change `program`. Throws `InputError` for something that C++ cannot say.
  void add(const Request& request, Program& program);
  /// The whole file, formatted. Needs no type, request or program to be alive.
  std::string finish() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace adjoin

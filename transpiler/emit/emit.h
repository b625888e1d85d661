#pragma once

#include <functional>
#include <memory>
#include <string>

#include "transpiler/emit/tracer.h"
#include "transpiler/ir/request.h"
#include "transpiler/ir/surroundings.h"

namespace adjoin {

/// The generated file, built up one derivative at a time.
class OutputFile {
 public:
  /// How the file names another in an `#include`.
  using IncludePath = std::function<std::string(const std::string&)>;

  OutputFile(const std::string& input, IncludePath include_path, Tracer& tracer);
  ~OutputFile();

  /// Defines the derivative whose body is `program`'s root, and the helpers that it calls.
  /// One for host and device comes twice: as the device reads its source, and as the host does.
  /// May change `program`. Throws `InputError` for something that C++ cannot say.
  /// Returns what it has said of each cache.
  std::vector<Remark> add(Request request, const Surroundings& surroundings, Program& program);
  /// The whole file, formatted. Needs no type, request or program to be alive.
  std::string finish() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
  Tracer& tracer_;
};

}  // namespace adjoin

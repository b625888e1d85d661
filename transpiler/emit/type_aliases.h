#pragma once

#include "transpiler/emit/file_scope.h"

namespace adjoin {

/// Short names for types whose own would fill a line, as those of template libraries do.
class TypeAliases {
 public:
  explicit TypeAliases(FileScope& file) : file_(file) {}

  void add_types_of(const Program& program);
  std::string shorten(std::string code);
  /// The aliases that have come into use since the last call.
  std::string take_definitions() { return std::exchange(definitions_, {}); }

 private:
  struct LongestFirst {
    bool operator()(const std::string& a, const std::string& b) const {
      return a.size() != b.size() ? a.size() > b.size() : a < b;
    }
  };
  using Aliases = std::map<std::string, std::string, LongestFirst>;  // Empty until it is used.

  std::string shorten(std::string code, Aliases::iterator first);

  FileScope& file_;
  Aliases aliases_;
  std::string definitions_;
};

}  // namespace adjoin

#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace adjoin {

struct FileError : std::runtime_error {
  FileError(const std::string& action, const std::string& path, const std::string& reason)
      : runtime_error(action + " '" + path + "': " + reason) {}
};

/// How `output` names `input` in an #include: relative to itself, so that the tree can move.
std::string include_path(const std::string& input, const std::string& output);

/// Removes what an earlier run wrote, so that a failure cannot leave it to be compiled.
void remove_stale_output(const std::string& path);

/// Writes all of `text` or nothing. "-" is standard output. Throws FileError.
void write_output(const std::string& path, const std::string& text);

/// A rule, as Make and Ninja read it, that `target` depends on `dependencies`.
std::string depfile_text(const std::string& target, const std::vector<std::string>& dependencies);

}  // namespace adjoin

#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace adjoin {

class Findings;
struct Program;

struct PassOptions {
  bool check_finite = false;                       // --check-finite
  bool verify = false;                             // --verify
  std::set<std::string, std::less<>> print_after;  // --print-after=PASS, or "all"
  std::set<std::string, std::less<>> disabled;     // --disable=PASS, or "all"
};

/// The names that --print-after accepts.
std::vector<std::string_view> pass_names();
/// The names that --disable accepts: passes that only make the result faster or shorter.
std::vector<std::string_view> optional_pass_names();

/// Runs passes by name, so that the command line can skip, verify and print them.
class PassRunner {
 public:
  explicit PassRunner(const PassOptions& options, Findings* findings = nullptr)
      : options_(options), findings_(findings) {}

  /// Null unless the user has asked what the passes do.
  Findings* findings() const { return findings_; }

  const PassOptions& options() const { return options_; }
  bool is_enabled(std::string_view name) const;
  /// Returns whether the pass reported a change.
  bool operator()(std::string_view name, Program& program,
                  const std::function<bool(Program&)>& pass) const;

 private:
  const PassOptions& options_;
  Findings* findings_;
};

}  // namespace adjoin

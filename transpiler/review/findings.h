// What was done to the user's code and why, as `--explain` and `--report` tell it.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "transpiler/derive/entry.h"
#include "transpiler/ir/source_place.h"

namespace adjoin {

struct Finding {
  enum class Kind : std::uint8_t { Warning, Cache, Remark };
  SourcePlace place;
  Kind kind = Kind::Remark;
  std::string message;

  auto operator<=>(const Finding&) const = default;
};

/// The findings for one declared derivative.
class Findings {
 public:
  Findings(const Request& request, Locator locate);

  /// A location in a library stands for the user's line that led there.
  void add(Finding::Kind kind, const Location& location, std::string message);
  /// Looks at a primal that still has all its variables, even those that only rename a pointer.
  void note_pointers(const Program& program, const Entry& entry);
  /// Looks at a primal that is about to be differentiated.
  void note_activity(const Program& program, const Entry& entry);
  /// Looks at the finished derivative.
  void note_result(const Program& program);

  std::string name;
  SourcePlace declared_at;
  std::set<Finding> all;
  /// For each file and line that carries a derivative, the variables there that do.
  std::map<std::pair<std::string, unsigned>, std::set<std::string>> active;

 private:
  Locator locate_;
};

/// As a compiler would print them.
std::string explanation(const Findings& findings);

}  // namespace adjoin

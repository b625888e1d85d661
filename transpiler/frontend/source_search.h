#pragma once

#include <clang/AST/Mangle.h>

#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "transpiler/frontend/parse.h"
#include "transpiler/frontend/symbols.h"

namespace adjoin {

inline constexpr const char* other_source_advice =
    "if another C++ source defines it, add that to the CMake target, or name it with '--with'";

/// A source that has been parsed without errors.
struct Source {
  const ParsedSource& parsed;
  const OtherSource* file;  // Null for the input.
  Symbols symbols;

  Source(const ParsedSource& parsed, const OtherSource* file);
  std::string symbol(const clang::FunctionDecl& function) const;
  /// What it says about a function, which may be nothing at all.
  Symbol about(const std::string& symbol) const;

 private:
  mutable clang::ASTNameGenerator mangler_;
};

/// Finds the source of a function. Parsing is slow, so it goes by their text to the likely ones.
class SourceSearch {
 public:
  /// A quick search reads only the sources that seem to define a function of that name.
  enum class Effort : std::uint8_t { Quick, Full };

  explicit SourceSearch(const std::vector<OtherSource>& others);

  /// The source that defines the function, or else one that annotates it; or null.
  /// Throws `InputError` if two sources have an equal claim.
  const Source* find(const std::string& symbol, const clang::FunctionDecl& declaration,
                     Effort effort);

  /// The errors in those sources that were parsed.
  std::string diagnostics() const;

 private:
  struct Candidate {
    explicit Candidate(const OtherSource& file) : file(file) {}

    const OtherSource& file;
    std::optional<std::string> text;
    std::optional<Symbols> summary;  // What it was found to have. Its functions may be gone.
    bool is_kept = false;
    std::string diagnostics;
    llvm::raw_string_ostream stream{diagnostics};
    std::optional<ParsedSource> parsed;
    std::optional<Source> source;
  };
  static void read(Candidate& candidate);
  static Symbol ask(Candidate& candidate, const std::string& symbol);
  static const Source* keep(Candidate* candidate);

  std::list<Candidate> candidates_;
};

/// Where `text` has `word` as a whole identifier, at or after `from`.
std::size_t find_word(llvm::StringRef text, llvm::StringRef word, std::size_t from = 0);

}  // namespace adjoin

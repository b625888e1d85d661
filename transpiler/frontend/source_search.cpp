#include "transpiler/frontend/source_search.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/MemoryBuffer.h>

#include "transpiler/frontend/cuda_flags.h"
#include "transpiler/frontend/source_locations.h"

namespace adjoin {
namespace {

using llvm::StringRef;

enum class Likelihood : std::uint8_t { LooksDefined, Mentioned, Unmentioned };

/// A word that its definition must contain, unless a macro writes it.
StringRef word_in_name(const clang::FunctionDecl& function) {
  if (llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function))
    return llvm::cast<clang::CXXMethodDecl>(function).getParent()->getName();
  return function.getIdentifier() ? function.getName() : "operator";
}

/// Whether the first parentheses in `text` are followed as parameters are, and not as arguments.
bool looks_like_definition(StringRef text) {
  text = text.drop_until([](char c) { return StringRef("(;{}").contains(c); });
  for (int depth = 0; !text.empty() && (depth > 0 || text.front() == '(');) {
    depth += (text.front() == '(') - (text.front() == ')');
    text = text.drop_front().ltrim();
    if (depth > 0 || text.empty()) continue;
    if (clang::isAsciiIdentifierStart(text.front()) || StringRef("{:=&").contains(text.front()) ||
        text.starts_with("->") || text.starts_with("//"))
      return true;
  }
  return false;
}

Likelihood likelihood(StringRef text, StringRef word) {
  Likelihood best = Likelihood::Unmentioned;
  for (std::size_t at = find_word(text, word); at != StringRef::npos;
       at = find_word(text, word, at + 1)) {
    if (looks_like_definition(text.drop_front(at))) return Likelihood::LooksDefined;
    best = Likelihood::Mentioned;
  }
  return best;
}

std::string contents(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  return file ? (*file)->getBuffer().str() : "";
}

}  // namespace

std::size_t find_word(StringRef text, StringRef word, std::size_t from) {
  const auto continues = [&](std::size_t at) {
    return at < text.size() && clang::isAsciiIdentifierContinue(text[at]);
  };
  std::size_t at = text.find(word, from);
  while (at != StringRef::npos && (continues(at - 1) || continues(at + word.size())))
    at = text.find(word, at + 1);
  return at;
}

Source::Source(const ParsedSource& parsed, const OtherSource* file)
    : parsed(parsed),
      file(file),
      symbols(find_symbols(parsed.sema().Context, parsed.annotations())),
      mangler_(parsed.sema().Context) {}

std::string Source::symbol(const clang::FunctionDecl& function) const {
  return mangler_.getName(&function);
}

Symbol Source::about(const std::string& symbol) const {
  const auto found = symbols.find(symbol);
  return found == symbols.end() ? Symbol() : found->second;
}

SourceSearch::SourceSearch(const std::vector<OtherSource>& others)
    : candidates_(others.begin(), others.end()) {}

void SourceSearch::read(Candidate& candidate) {
  const ParseOptions options = candidate.file.options();
  if (!is_cuda(options) && candidate.parsed.emplace(options, candidate.stream).ok())
    candidate.source.emplace(*candidate.parsed, &candidate.file);
}

/// A syntax tree is large, so that of a source which is of no use is dropped at once.
Symbol SourceSearch::ask(Candidate& candidate, const std::string& symbol) {
  if (!candidate.summary) {
    read(candidate);
    candidate.summary = candidate.source ? candidate.source->symbols : Symbols();
  }
  const auto found = candidate.summary->find(symbol);
  const Symbol known = found == candidate.summary->end() ? Symbol() : found->second;
  if (!candidate.is_kept && !known.is_defined_here && !known.is_derivative && !known.is_annotated) {
    candidate.source.reset();
    candidate.parsed.reset();
  }
  return known;
}

const Source* SourceSearch::keep(Candidate* candidate) {
  if (!candidate) return nullptr;
  candidate->is_kept = true;
  if (!candidate->source) read(*candidate);
  return candidate->source ? &*candidate->source : nullptr;
}

const Source* SourceSearch::find(const std::string& symbol, const clang::FunctionDecl& declaration,
                                 Effort effort) {
  // By whether they are only listed, and then by their text.
  std::map<std::pair<bool, Likelihood>, std::vector<Candidate*>> groups;
  for (Candidate& candidate : candidates_) {
    if (!candidate.text) candidate.text = contents(candidate.file.path);
    const Likelihood chance = likelihood(*candidate.text, word_in_name(declaration));
    const Likelihood least = effort == Effort::Quick   ? Likelihood::LooksDefined
                             : candidate.file.is_named ? Likelihood::Unmentioned
                                                       : Likelihood::Mentioned;
    if (chance <= least) groups[{!candidate.file.is_named, chance}].push_back(&candidate);
  }
  Candidate* annotator = nullptr;
  for (const auto& [rank, group] : groups) {
    Candidate* definer = nullptr;
    for (Candidate* candidate : group) {
      const Symbol known = ask(*candidate, symbol);
      if (known.is_derivative) return keep(candidate);
      if (!annotator && known.is_annotated) annotator = candidate;
      if (!known.is_defined_here) continue;
      if (candidate->file.is_named) return keep(candidate);
      if (definer) {
        throw InputError(locate(declaration.getASTContext(), declaration.getLocation()),
                         "'" + declaration.getNameAsString() + "' is defined in both " +
                             definer->file.path + " and " + candidate->file.path,
                         {{nullptr, "name the one that this program uses with '--with'"}});
      }
      definer = candidate;
    }
    if (definer) return keep(definer);
  }
  return keep(annotator);
}

std::string SourceSearch::diagnostics() const {
  std::string text;
  for (const Candidate& candidate : candidates_) {
    if (!candidate.diagnostics.empty())
      text +=
          "While looking for definitions in " + candidate.file.path + ":\n" + candidate.diagnostics;
  }
  return text;
}

}  // namespace adjoin

#include "transpiler/frontend/source_places.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

namespace adjoin {

std::optional<SourcePlace> place_of(const Location& location,
                                    std::map<std::string, std::string>& texts) {
  if (!location || !location->source) return std::nullopt;
  const clang::SourceManager& sources =
      static_cast<const clang::ASTContext*>(location->source)->getSourceManager();
  const clang::SourceLocation where = sources.getFileLoc(clang::SourceLocation::getFromRawEncoding(
      static_cast<clang::SourceLocation::UIntTy>(location->token)));
  const llvm::StringRef path = where.isValid() ? sources.getFilename(where) : "";
  if (path.empty()) return std::nullopt;
  if (const auto [entry, is_new] = texts.try_emplace(path.str()); is_new)
    entry->second = sources.getBufferData(sources.getFileID(where));
  return SourcePlace{path.str(), sources.getSpellingLineNumber(where),
                     sources.getSpellingColumnNumber(where)};
}

}  // namespace adjoin

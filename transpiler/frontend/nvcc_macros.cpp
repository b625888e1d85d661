#include "transpiler/frontend/nvcc_macros.h"

#include <clang/Lex/Preprocessor.h>

#include <utility>
#include <vector>

namespace adjoin {
namespace {

class NvccMacros : public clang::PPCallbacks {
 public:
  explicit NvccMacros(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void FileChanged(clang::SourceLocation where, FileChangeReason /*reason*/,
                   clang::SrcMgr::CharacteristicKind kind, clang::FileID /*previous*/) override {
    if (clang::SrcMgr::isSystem(kind))
      hide(where);
    else
      for (const auto& [name, macro] : std::exchange(hidden_, {}))
        preprocessor_.appendDefMacroDirective(name, macro);
  }

 private:
  void hide(clang::SourceLocation where) {
    for (const llvm::StringRef flag : nvcc_macro_flags) {
      auto* name = preprocessor_.getIdentifierInfo(flag.drop_front(2).split('=').first);
      clang::MacroInfo* macro = preprocessor_.getMacroInfo(name);
      if (!macro) continue;
      hidden_.emplace_back(name, macro);
      preprocessor_.appendMacroDirective(
          name, new (preprocessor_.getPreprocessorAllocator()) clang::UndefMacroDirective(where));
    }
  }

  clang::Preprocessor& preprocessor_;
  std::vector<std::pair<clang::IdentifierInfo*, clang::MacroInfo*>> hidden_;
};

}  // namespace

std::unique_ptr<clang::PPCallbacks> hide_nvcc_from_system_headers(
    clang::Preprocessor& preprocessor) {
  return std::make_unique<NvccMacros>(preprocessor);
}

}  // namespace adjoin

#pragma once

#include <clang/Sema/Sema.h>

#include <map>
#include <set>

#include "transpiler/ir/surroundings.h"

namespace adjoin {

using FileSet = std::set<llvm::sys::fs::UniqueID>;

/// What `context` declares by the name of `decl`, which is in a namespace of another source.
std::vector<const clang::NamedDecl*> namesakes(const clang::NamedDecl& decl,
                                               clang::ASTContext& context);

/// The headers of another source that the output includes after its input.
class BorrowedHeaders {
 public:
  BorrowedHeaders(clang::Sema& input, clang::Sema& other);

  /// Whether the output can have what is declared at this place. If so, it will.
  bool borrow(clang::SourceLocation where);
  bool is_in_input(clang::SourceLocation where) const { return is_in_input(file_of(where)); }
  /// Whether the input means something else by the name of `decl`, which is in a namespace.
  bool clashes(const clang::NamedDecl& decl) const;

  void add_to(Surroundings& surroundings) const;

 private:
  clang::FileID file_of(clang::SourceLocation where) const;
  bool is_system(clang::FileID file) const;
  bool is_in_input(clang::FileID file) const;
  clang::FileID header_to_include(clang::FileID file) const;
  bool is_from_command_line(clang::FileID file) const;
  void find_library_headers(clang::FileID file);
  void reject_by_declarations();
  void reject_by_text();

  clang::Sema& input_;
  FileSet input_files_;
  clang::Sema& other_;
  const clang::SourceManager& sources_;
  FileSet other_files_;
  std::vector<clang::FileID> headers_;  // In the order in which the source reads them.
  std::set<clang::FileID> rejected_, borrowed_;
  std::set<std::string> library_headers_;
};

}  // namespace adjoin

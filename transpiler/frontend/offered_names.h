#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include "transpiler/frontend/borrowed_headers.h"
#include "transpiler/frontend/source_search.h"
#include "transpiler/frontend/type_lowering.h"

namespace adjoin {

/// The names of another source that the output can use. It gets them by including that source's
/// headers, declaring its external functions and variables again, and copying its constants.
class OfferedNames {
 public:
  /// Renames the constants that it may copy, to names that it adds to `taken`.
  OfferedNames(const Source& input, const Source& source, std::set<std::string>& taken);

  /// Whether the output can mean by this name just what the source does. If so, it will.
  bool offer(const clang::NamedDecl& decl);
  /// Adds what has been offered so far.
  void add_to(Surroundings& surroundings, TypeLowering& types);
  /// Adds advice, if `error` is about a variable that this source keeps to itself.
  void explain(InputError& error) const;

  const Source& source;

 private:
  bool offer_function(const clang::FunctionDecl& function);
  bool offer_variable(const clang::VarDecl& variable);
  bool offer_declaration(const clang::ValueDecl& decl);
  bool is_same_in_input(const clang::VarDecl& constant) const;
  void prepare_constant(clang::VarDecl& constant, std::set<std::string>& taken);

  const Source& input_;
  BorrowedHeaders headers_;
  TypeLowering types_;
  llvm::MapVector<const clang::VarDecl*, std::string> copies_;  // With their initialisers.
  llvm::DenseSet<const clang::VarDecl*> shared_constants_;
  llvm::SetVector<const clang::ValueDecl*> declared_;
  std::set<std::string> withheld_;
};

}  // namespace adjoin

#pragma once

#include <deque>
#include <map>

#include "transpiler/frontend/lowering.h"
#include "transpiler/frontend/merge_types.h"
#include "transpiler/frontend/offered_names.h"

namespace adjoin {

/// One derivative, lowered from several sources. Each function is lowered in its own source, so it
/// keeps its macros and its private names; only the IR is joined. That changes the types of what
/// has been lowered, so nothing here is used for a second derivative.
class LinkedProgram {
 public:
  /// Functions for which no linked source has a body or an annotation, by symbol.
  using Missing = std::map<std::string, const clang::FunctionDecl*>;

  LinkedProgram(const Source& input, llvm::ArrayRef<OfferedNames*> others);

  /// Throws `InputError` if the primal cannot be lowered, or the sources contradict each other.
  const Request& link(const DerivativeAnnotation& annotation);
  const Surroundings& surroundings() const { return surroundings_; }

  const Missing& missing() const { return missing_; }
  /// Those whose calls `error` points at.
  Missing blamed_by(const InputError& error) const;

 private:
  struct Unit {
    Unit(const Source& source, OfferedNames* names, bool from_global_scope);

    const Source& source;
    OfferedNames* names;  // Null for the input.
    Lowering lowering;
  };
  /// A function as the source of a call declares it, and as the source of its body does.
  struct Crossing {
    Location location;
    std::string name;
    std::vector<const Type*> called, defined;
  };

  std::vector<const clang::NamedDecl*> overruling(const Unit& unit,
                                                  const clang::FunctionDecl& function) const;
  Function* overruled_body(Unit& caller, const clang::FunctionDecl& function);
  Function* find_body(Unit& caller, const clang::FunctionDecl& function);
  Function* cross(Unit& caller, const clang::FunctionDecl& called, Unit& owner,
                  const clang::FunctionDecl& defined);
  void check_library_rules() const;
  void merge_types(const Request& request);

  std::deque<Unit> units_;  // The first is the input.
  std::deque<Function> callers_;
  std::vector<Crossing> crossings_;
  std::vector<Function*> functions_;
  Missing missing_;
  Surroundings surroundings_;
};

}  // namespace adjoin

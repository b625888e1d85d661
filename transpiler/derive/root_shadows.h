#pragma once

#include <llvm/ADT/MapVector.h>

#include "transpiler/derive/entry.h"
#include "transpiler/ir/builder.h"

namespace adjoin {

/// The shadows of globals, and the tables of those of maps' entries. The root makes them, and each
/// function that has a derivative takes them all as further arguments.
class RootShadows {
 public:
  /// `first` is where the root's own work starts.
  RootShadows(Program& program, const Entry& entry, const Activity& activity, Op* first);

  void add_parameters(Function& function);
  void add_arguments(Op& call) const;

  Value* of_global(const Op& global) const;
  /// The shadow of the entry that `lookup` points at.
  Value* of_entry(const Op& lookup, const Builder& builder) const;

 private:
  void add_global(const Op& global, const Builder& builder);
  void link_listed_maps(const Entry& entry, const Builder& builder) const;
  Value* seen_from(const Op& op, std::size_t number) const;

  const Program& program_;
  std::map<std::string, std::size_t> globals_;
  std::map<const Type*, std::size_t> tables_;
  std::map<const Function*, Values> shadows_;
};

}  // namespace adjoin

#pragma once

#include <llvm/ADT/DenseSet.h>

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Which values of a loop differ between iterations that run side by side.
class Variation {
 public:
  /// Each iteration gets its own copy of `buffers`, as of the Locals in the loop.
  Variation(const Op& loop, llvm::ArrayRef<Value*> buffers);

  bool varies(const Value* value) const { return varying_.contains(value); }
  /// Whether `pointer` leads into a Local that is declared in the loop.
  bool is_inside(Value* pointer) const;
  /// Whether it leads into memory of which each lane needs its own. They share a Local that all
  /// fill alike.
  bool is_private(Value* pointer) const;
  /// How much an integer or an address grows from one iteration to the next, if that is a constant.
  /// Unless `may_wrap`, the formula must not use a type that wraps before a pointer does.
  std::optional<std::int64_t> step_of(const Value* value, bool may_wrap = true) const;

 private:
  void visit(const Op& op);
  void mark(const Value* value) { changed_ |= varying_.insert(value).second; }
  std::optional<std::int64_t> step_of(const Value* value, bool may_wrap, int depth) const;

  const Op& loop_;
  llvm::DenseSet<const Value*> varying_, private_;
  bool changed_ = true;
};

}  // namespace adjoin

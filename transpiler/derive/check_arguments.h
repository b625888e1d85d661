#pragma once

#include "transpiler/derive/entry.h"
#include "transpiler/ir/builder.h"

namespace adjoin {

/// The analyses take arguments and globals to be separate memory. This makes the finished root
/// check that on entry, as far as it cheaply can, and tells the compiler so too.
bool check_arguments(Program& program, const Entry& entry);

/// An argument of the root, and how many objects it points to if that is known.
struct Extent {
  Value* argument;
  Value* length;
};
/// Does that for any root, at `builder`. Without `is_checked`, it only tells the compiler.
void check_separation(Program& program, llvm::ArrayRef<Extent> extents, Builder builder,
                      bool is_checked = true);

}  // namespace adjoin

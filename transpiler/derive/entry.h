#pragma once

#include "transpiler/analysis/activity.h"
#include "transpiler/ir/request.h"

namespace adjoin {

/// The root's arguments, by the part that they play in the declared derivative.
struct Entry {
  const Request& request;
  Values arguments;  // One for each parameter of the primal.
  Values shadows;    // Likewise; null where there is none.
  Value* result_shadow = nullptr;
  ActivitySeeds seeds;
};

/// Gives an empty `program` a root with the derivative's signature that only calls the primal.
Entry add_entry(Program& program, const Request& request);

/// Evaluates the length that the annotation states for a parameter, or returns null.
Value* stated_length(Program& program, const Request& request, llvm::ArrayRef<Value*> arguments,
                     std::size_t parameter, Op* before);

}  // namespace adjoin

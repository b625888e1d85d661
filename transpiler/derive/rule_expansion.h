#pragma once

#include <map>

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Writes out forward rules where their functions are called.
class RuleExpansion {
 public:
  explicit RuleExpansion(Program& program) : program_(program) {}

  /// Inserts `call`'s rule before it, and returns the value and the tangent that it gives.
  std::pair<Value*, Value*> expand(Op& call, llvm::function_ref<Value*(const Value*)> tangent_of);

 private:
  const Function& flattened(const Rule& rule);

  Program& program_;
  std::map<const Rule*, Program> flattened_;
};

}  // namespace adjoin

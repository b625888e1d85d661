#pragma once

#include <deque>
#include <set>

#include "transpiler/driver/pass_runner.h"
#include "transpiler/ir/request.h"

namespace adjoin {

/// Gives bodies to the declared derivatives that other code calls, innermost first.
class NestedDerivatives {
 public:
  explicit NestedDerivatives(const PassRunner& run) : run_(run) {}

  /// Completes all that carrying out `request` may need. A derivative that cannot be had keeps a
  /// body that refuses, which matters only if a derivative passes through it.
  void complete(const Request& request);

 private:
  void complete(Function* function);
  void complete(const Rule& rule);
  void define(Function& derivative);

  const PassRunner& run_;
  std::set<const Function*> seen_;
  std::deque<Program> programs_;
};

}  // namespace adjoin

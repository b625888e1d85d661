#pragma once

#include "transpiler/ir/builder.h"
#include "transpiler/ir/request.h"

namespace adjoin {

/// Lets a driver run the primal several times from the same state, by keeping a copy of each
/// argument and global that the primal both reads and writes.
class RepeatedRuns {
 public:
  /// Takes the copies. `lengths` has the stated length of each argument, or null. Throws
  /// `InputError` if the primal changes numbers of which it cannot take one.
  RepeatedRuns(const Builder& builder, const Request& request, llvm::ArrayRef<Value*> arguments,
               llvm::ArrayRef<Value*> lengths);

  void restore(const Builder& builder) const;
  bool may_write(std::size_t argument) const { return is_written_[argument]; }

 private:
  struct Copy {
    Value* original;
    Value* saved;
    Value* length;
  };
  void save(const Builder& builder, Value* original, Value* length, const std::string& name);

  std::vector<Copy> copies_;
  std::vector<bool> is_written_;
};

}  // namespace adjoin

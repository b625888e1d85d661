#include "transpiler/optimize/flatten_kernels.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {

bool tidy_locally(Program& program) {
  bool changed = false;
  for (const auto pass : {flatten_kernels, promote_locals, simplify_expressions, simplify_control,
                          remove_dead_code, split_locals})
    changed |= pass(program);
  return changed || type_raw_memory(program);
}

}  // namespace adjoin

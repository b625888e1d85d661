#include "transpiler/driver/device_pipeline.h"

#include "transpiler/device/bound_caches.h"
#include "transpiler/device/converge.h"
#include "transpiler/device/gather_additions.h"
#include "transpiler/device/narrow_masks.h"
#include "transpiler/device/plan_meetings.h"
#include "transpiler/device/shared_memory.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {

void finish_kernels(Program& program, const PassRunner& run, llvm::function_ref<void()> optimize) {
  if (kernels_of(program).empty()) return;
  using KernelPass = std::function<bool(const Region&, const EffectAnalysis&)>;
  const auto on_kernels = [&](std::string_view name, const KernelPass& pass) {
    return run(name, program, [&](Program& p) {
      const EffectAnalysis effects(p);
      bool changed = false;
      for (const Region* kernel : kernels_of(p))
        if (!kernel->parent || !kernel->parent->external) changed |= pass(*kernel, effects);
      return changed;
    });
  };
  const auto alone = [](bool (*pass)(const Region&)) {
    return [pass](const Region& kernel, const EffectAnalysis&) { return pass(kernel); };
  };
  const auto with_uniformity = [](bool (*pass)(const Region&, const Uniformity&)) {
    return [pass](const Region& kernel, const EffectAnalysis& effects) {
      return pass(kernel, Uniformity(kernel, effects));
    };
  };

  on_kernels("merge_shared_memory", alone(merge_shared_memory));
  // Ownership is proved first, while each access still stands under its own conditions.
  on_kernels("relax_owned_accesses", relax_owned_accesses);
  run("sum_in_registers", program, sum_in_registers);
  if (on_kernels("converge_barriers", with_uniformity(converge_barriers))) optimize();
  while (on_kernels("gather_additions", gather_additions)) optimize();
  on_kernels("relax_owned_accesses", relax_owned_accesses);
  on_kernels("take_turns", take_turns);
  on_kernels("converge_barriers", with_uniformity(converge_barriers));
  on_kernels("sum_before_adding", sum_before_adding);
  optimize();
  on_kernels("choose_additions", choose_additions);
  on_kernels("mark_uneven_shuffles", with_uniformity(mark_uneven_shuffles));
  on_kernels("narrow_masks", with_uniformity(narrow_masks));
  on_kernels("clear_shared_memory", alone(clear_shared_memory));
  on_kernels("bound_local_memory", alone(bound_local_memory));
  on_kernels("check_once", alone(check_once));
  on_kernels("drop_repeated_barriers", drop_repeated_barriers);
}

}  // namespace adjoin

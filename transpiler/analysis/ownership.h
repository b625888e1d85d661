#pragma once

#include "transpiler/analysis/rivals.h"

namespace adjoin {

/// Whether two threads are sure never to meet at one address through `rivals`, given that the
/// launch has no extent along the axes that the kernel ignores. With a `loop`, nor do two of its
/// iterations.
bool is_owned(const Rivals& rivals, const Region& kernel, const Uniformity& uniformity,
              const Op* loop = nullptr);

}  // namespace adjoin

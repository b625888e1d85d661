// nvcc reads a file twice, and `__CUDA_ARCH__` may make it another program each time. Adjoin takes
// each derivative from the side on which it runs.
#pragma once

#include <map>

#include "transpiler/ir/request.h"

namespace adjoin {

class Sides {
 public:
  /// Whether to derive `request` from the device's reading, which comes first.
  bool wants_from_device(const Request& request);
  bool needs_host() const { return needs_host_; }
  /// A host function that launches kernels is taken from the device's reading, so this throws
  /// `InputError` if the host reads the host's own part of it otherwise.
  bool wants_from_host(const Request& request) const;

 private:
  std::map<std::string, std::string> host_parts_;
  bool needs_host_ = false;
};

}  // namespace adjoin

// The flag --device, of the samples that are made of tensor operations.
#pragma once

#include <adjoin/tensor/device.h>

#include <string>

#include "support/flags.h"

namespace samples {

class DeviceFlag {
 public:
  explicit DeviceFlag(Flags& flags);
  DeviceFlag(const DeviceFlag&) = delete;  // The flag refers to the member below.
  DeviceFlag& operator=(const DeviceFlag&) = delete;

  /// If the chosen device cannot be used, this says why and exits with status 77, which test
  /// runners take for a skip.
  adjoin::Device open() const;

 private:
  std::string name_ = "cpu";
};

}  // namespace samples

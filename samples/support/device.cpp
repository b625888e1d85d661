#include "support/device.h"

#include <adjoin/checks.h>
#include <adjoin/cuda.h>

#include <cstdio>
#include <cstdlib>

namespace samples {
namespace {

adjoin::Device open_cpu() {
#ifdef SAMPLES_HAVE_CPU
  return {};
#else
  throw adjoin::Error("Adjoin was built without its CPU back end, which needs OpenBLAS and FFTW");
#endif
}

adjoin::Device open_cuda() {
#ifdef SAMPLES_HAVE_CUDA
  return adjoin::cuda::device();
#else
  throw adjoin::Error("Adjoin was built without its CUDA back end, which needs CUDA and cuDNN");
#endif
}

}  // namespace

DeviceFlag::DeviceFlag(Flags& flags) {
  flags.add_choice("--device", name_, {"cpu", "cuda"}, "where tensors live");
}

adjoin::Device DeviceFlag::open() const {
  try {
    return name_ == "cuda" ? open_cuda() : open_cpu();
  } catch (const adjoin::Error& error) {
    std::fprintf(stderr, "error: cannot use --device %s: %s\n", name_.c_str(), error.what());
    std::exit(77);
  }
}

}  // namespace samples

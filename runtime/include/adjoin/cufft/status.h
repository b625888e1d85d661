#pragma once

#include <adjoin/checks.h>
#include <cufft.h>

#include <string>

namespace adjoin::detail::cufft {

/// cuFFT has no function for this. The names are those that all of its recent versions share.
inline std::string name_of(cufftResult status) {
#define ADJOIN_DETAIL_NAME(name) \
  if (status == (name)) return #name
  ADJOIN_DETAIL_NAME(CUFFT_INVALID_PLAN);
  ADJOIN_DETAIL_NAME(CUFFT_ALLOC_FAILED);
  ADJOIN_DETAIL_NAME(CUFFT_INVALID_TYPE);
  ADJOIN_DETAIL_NAME(CUFFT_INVALID_VALUE);
  ADJOIN_DETAIL_NAME(CUFFT_INTERNAL_ERROR);
  ADJOIN_DETAIL_NAME(CUFFT_EXEC_FAILED);
  ADJOIN_DETAIL_NAME(CUFFT_SETUP_FAILED);
  ADJOIN_DETAIL_NAME(CUFFT_INVALID_SIZE);
  ADJOIN_DETAIL_NAME(CUFFT_UNALIGNED_DATA);
  ADJOIN_DETAIL_NAME(CUFFT_INVALID_DEVICE);
  ADJOIN_DETAIL_NAME(CUFFT_NO_WORKSPACE);
  ADJOIN_DETAIL_NAME(CUFFT_NOT_IMPLEMENTED);
  ADJOIN_DETAIL_NAME(CUFFT_NOT_SUPPORTED);
#undef ADJOIN_DETAIL_NAME
  return "cufftResult " + std::to_string(status);
}

inline void require_success(cufftResult status, const char* call) {
  if (status != CUFFT_SUCCESS) throw Error(std::string(call) + " failed with " + name_of(status));
}

}  // namespace adjoin::detail::cufft

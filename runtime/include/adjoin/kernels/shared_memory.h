// A derivative's dynamic shared memory is cut into `whole` equal shares. The primal has the first,
// and its shadows have the others.
#pragma once

#include <adjoin/kernels/grid.h>

#include <cstddef>

namespace adjoin {
namespace detail {

__device__ inline unsigned dynamic_shared_bytes() {
  unsigned bytes = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

/// Shadows hold floating numbers, so they are whole words.
__device__ inline void clear_words(void* memory, std::size_t bytes) {
  for (unsigned i = thread_in_block(); i < bytes / sizeof(float); i += block_threads()) {
    const float zero = 0;
    memcpy(static_cast<float*>(memory) + i, &zero, sizeof zero);
  }
}

}  // namespace detail

namespace cuda {

/// The memory from share number `start` on.
template <class T>
__device__ T* dynamic_shared(unsigned start = 0, unsigned whole = 1) {
  extern __shared__ __align__(16) unsigned char adjoin_dynamic_shared[];
  const unsigned share = detail::dynamic_shared_bytes() / whole;
  if (start != 0 && (share % alignof(T) != 0 || share * whole != detail::dynamic_shared_bytes()))
    detail::stop(
        "adjoin: a derivative needs its kernel's dynamic shared memory, rounded up to whole "
        "elements, once for the primal and once for each shadow\n");
  return reinterpret_cast<T*>(adjoin_dynamic_shared + start * share);
}

/// All threads of a block call these, and then a barrier.
template <class T>
__device__ void clear_shared(T& object) {
  detail::clear_words(&object, sizeof object);
}

template <class T>
__device__ void clear_shared(T* memory, unsigned shares, unsigned whole) {
  detail::clear_words(memory, detail::dynamic_shared_bytes() / whole * shares);
}

}  // namespace cuda
}  // namespace adjoin
